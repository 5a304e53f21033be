use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// SSH access cannot be set up as it is written.
    ///
    /// `publicKey` is the text of an RSA or Ed25519 public key, not a file's name. With no key
    /// and nobody to let in, `ssh` does nothing.
    ///
    /// ```yaml
    /// nodeGroups:
    ///   web: {launchTemplate: {ssh: {publicKey: ~/.ssh/id_ed25519.pub, cidrs: [10.0.0.0/16]}}}
    /// ```
    ///
    /// Paste the key, or name a key pair in `keyName`.
    ///
    /// ```yaml
    /// nodeGroups:
    ///   web: {launchTemplate: {keyName: ops, ssh: {cidrs: [10.0.0.0/16]}}}
    /// ```
    Error "ssh",
    check: check,
    example_fails_at: "nodeGroups.web.launchTemplate.ssh.publicKey",
    fires: [
        "group.launchTemplate.ssh: {}",
        "group.launchTemplate.ssh.publicKey: ecdsa-sha2-nistp256 AAAA",
        "group.launchTemplate.ssh.publicKey: '-----BEGIN OPENSSH PRIVATE KEY-----'",
    ],
    passes: ["group.launchTemplate.ssh: {publicKey: ssh-ed25519 AAAA me, cidrs: ['2001:db8::/32']}",],
};

fn check(subject: &Subject<'_>, found: &mut Findings<'_>) {
    for nodes in subject.nodes() {
        let Some(ssh) = &nodes.template.ssh else { continue };
        let path = nodes.setting("ssh");
        // These never quote the key, which may be a secret by mistake.
        let (cause, fix) = match ssh.public_key.as_deref().map(str::trim) {
            None if !ssh.has_sources() && nodes.template.key_name.is_none() => {
                let cause = "this gives no key and lets nobody in";
                found.add(path, cause, "set `publicKey` and `cidrs`, or remove it");
                continue;
            }
            Some(key) if key.contains("PRIVATE KEY") => (
                "this is a private key",
                "replace that key, and paste the public half of the new one",
            ),
            Some(key) if ["ecdsa-", "ssh-dss", "sk-"].iter().any(|kind| key.starts_with(kind)) => {
                ("EC2 takes only RSA and Ed25519 keys", "make one with `ssh-keygen -t ed25519`")
            }
            Some(key) if key.len() < 200 && !key.contains(char::is_whitespace) => {
                ("this is not the text of a public key", "paste what the `.pub` file holds")
            }
            _ => continue,
        };
        found.add(path.join("publicKey"), cause, fix);
    }
}
