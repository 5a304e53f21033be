//! A group's key, and who may connect with it.

use std::io::ErrorKind;

use super::group::Group;
use super::settings::Settings;
use super::{Field, Surroundings};

const DEFAULT_KEY: &str = "~/.ssh/id_rsa.pub";

pub fn convert(group: &Group<'_, '_>, out: &mut Settings) {
    let ssh = group.get("ssh");
    let [name, inline, path, sources] =
        ["publicKeyName", "publicKey", "publicKeyPath", "sourceSecurityGroupIds"]
            .map(|key| ssh.get(key));
    out.set("keyName", name.text());
    // Giving a key allows SSH, unless `allow` says otherwise.
    if !ssh.get("allow").flag().unwrap_or([&name, &inline, &path].iter().any(|key| key.is_given()))
    {
        return [inline, path, sources].iter().for_each(|field| field.omit("SSH is not allowed"));
    }
    if name.is_given() {
        [inline, path].iter().for_each(|field| field.omit("the group names a key pair"));
    } else if let Some(key) = inline.text() {
        path.omit("the group holds its key");
        out.set("ssh.publicKey", key.trim());
    } else if let Some(key) = read_key(&path, group.context.surroundings) {
        out.set("ssh.publicKey", key);
    } else {
        return sources.omit("the nodes have no key");
    }

    match (sources.is_given(), group.is_private, group.context.vpc.cidr) {
        (true, ..) => out.set("ssh.securityGroups", sources.texts()),
        (_, false, _) => out.set("ssh.cidrs", ["0.0.0.0/0", "::/0"]),
        (_, true, Some(cidr)) => out.set("ssh.cidrs", [cidr]),
        (_, true, None) => ssh.note(
            "port 22 stays closed, as the file does not state the VPC's range; put that in \
             `launchTemplate.ssh.cidrs`",
        ),
    }
}

/// The key itself goes in the config, which then means the same on every machine.
fn read_key(field: &Field<'_>, surroundings: &dyn Surroundings) -> Option<String> {
    let path = field.text().unwrap_or(DEFAULT_KEY);
    let cause = match surroundings.read(path) {
        Ok(text) if is_public_key(text.trim()) => return Some(text.trim().to_owned()),
        Ok(_) => "is not an OpenSSH public key".to_owned(),
        Err(error) if error.kind() == ErrorKind::NotFound => "does not exist".to_owned(),
        Err(error) => format!("cannot be read ({})", error.kind()),
    };
    field.note(format!(
        "SSH is left out: {path} {cause}; put the key in `launchTemplate.ssh.publicKey`"
    ));
    None
}

/// A wrong path must never copy a private key into a config.
fn is_public_key(text: &str) -> bool {
    !text.contains('\n') && ["ssh-", "ecdsa-"].iter().any(|kind| text.starts_with(kind))
}
