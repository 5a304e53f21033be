//! Who may use the cluster: access entries, `aws-auth` mappings and identity providers.

use super::cluster::add_named;
use super::settings::Settings;
use super::{Field, roles};

/// EKS's word for each type of access entry, and ours.
pub const ENTRY_TYPES: [(&str, &str); 6] = [
    ("STANDARD", "standard"),
    ("EC2", "ec2"),
    ("EC2_LINUX", "ec2Linux"),
    ("EC2_WINDOWS", "ec2Windows"),
    ("FARGATE_LINUX", "fargateLinux"),
    ("HYBRID_LINUX", "hybridLinux"),
];

/// The groups by which `aws-auth` marks a kind of node, the most telling first.
const NODE_GROUPS: [(&str, &str); 4] = [
    ("system:node-proxier", "fargateLinux"),
    ("eks:kube-proxy-windows", "ec2Windows"),
    ("system:nodes", "ec2Linux"),
    ("system:bootstrappers", "ec2Linux"),
];

/// EKS keeps the names that start so for itself.
const RESERVED: [&str; 5] = ["system:", "eks:", "aws:", "amazon:", "iam:"];

pub fn entries(file: &Field<'_>) -> Vec<Settings> {
    let mut entries =
        Vec::from_iter(file.get("accessConfig.accessEntries").items().iter().map(entry));
    for mapping in file.get("iamIdentityMappings").items() {
        let Some(arn) = mapping.get("arn").text() else {
            mapping
                .omit("an access entry is for one user or role, not for an account or a service");
            continue;
        };
        if entries.iter().any(|entry| entry.get("principal").is_some_and(|known| known == arn)) {
            mapping.omit("this principal has an entry already, and takes only one");
        } else {
            entries.push(from_mapping(arn, &mapping));
        }
    }
    entries
}

fn entry(entry: &Field<'_>) -> Settings {
    let policy = |policy: &Field<'_>| {
        let mut out = Settings::default();
        out.set(
            "name",
            roles::own_name(policy.get("policyARN").required(), ":eks::aws:cluster-access-policy/"),
        );
        let (scope, namespaces) =
            (policy.get("accessScope.type"), policy.get("accessScope.namespaces"));
        // With no namespaces the policy would cover the whole cluster.
        if scope.choice(&[("cluster", false), ("namespace", true)]) == Some(true)
            && namespaces.texts().is_empty()
        {
            scope.refuse("this scope names no namespace; list them in `namespaces`");
        }
        out.set("namespaces", namespaces.texts());
        out
    };
    let mut out = Settings::default();
    out.set("principal", entry.get("principalARN").required());
    out.set_unless("type", entry.get("type").choice(&ENTRY_TYPES), "standard");
    out.set("username", entry.get("kubernetesUsername").text());
    out.set("groups", entry.get("kubernetesGroups").texts());
    out.set("policies", Vec::from_iter(entry.get("accessPolicies").items().iter().map(policy)));
    out
}

fn from_mapping(arn: &str, mapping: &Field<'_>) -> Settings {
    let mut out = Settings::from_iter([("principal", arn)]);
    let (username, groups) = (mapping.get("username"), mapping.get("groups").items());
    let is_member = |name: &str| groups.iter().any(|group| group.peek() == Some(name));
    if let Some((_, kind)) = NODE_GROUPS.iter().find(|(group, _)| is_member(group)) {
        out.set("type", kind);
        // The type stands for the usual name and groups of such nodes.
        username.take();
        for group in &groups {
            if NODE_GROUPS.iter().all(|(name, _)| group.text() != Some(name)) {
                group.omit("a node's access entry takes no groups");
            }
        }
        return out;
    }

    let allowed = |field: &Field<'_>| {
        let name = field.text()?;
        let is_reserved = RESERVED.iter().any(|start| name.starts_with(start));
        if is_reserved {
            field.omit(
                "an access entry cannot take this name; bind its permissions to one of your own",
            );
        }
        (!is_reserved).then(|| name.to_owned())
    };
    out.set("username", allowed(&username));
    let others = groups.iter().filter(|group| group.text() != Some("system:masters"));
    out.set("groups", Vec::from_iter(others.filter_map(allowed)));
    if is_member("system:masters") {
        out.set("policies", [Settings::from_iter([("name", "AmazonEKSClusterAdminPolicy")])]);
    }
    out
}

pub fn identity_providers(list: &Field<'_>) -> Settings {
    let mut providers = Settings::default();
    for provider in list.items() {
        provider.get("type").choice(&[("oidc", ())]);
        let mut out = Settings::default();
        out.set("issuerUrl", provider.get("issuerURL").required());
        out.set("clientId", provider.get("clientID").required());
        for key in ["usernameClaim", "usernamePrefix", "groupsClaim", "groupsPrefix"] {
            out.set(key, provider.get(key).text());
        }
        out.set("requiredClaims", provider.get("requiredClaims").text_map());
        add_named(&mut providers, &provider, provider.get("name").required(), out);
    }
    providers
}
