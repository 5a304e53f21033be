use crate::base::Segment;
use crate::model::catalogue::Referent;
use crate::model::value::{Expr, Value};
use crate::resolve::walk;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// An `eksmith.ref` gives one kind of thing where another belongs.
    ///
    /// This goes for settings and for the properties of raw resources that take a role, a policy, a
    /// key, an image, a VPC, a subnet or a security group. AWS would refuse it during the deploy.
    ///
    /// ```yaml
    /// resources:
    ///   Web: {Type: AWS::EC2::RouteTable, Properties: {VpcId: {eksmith.ref: cluster.securityGroupId}}}
    /// ```
    ///
    /// Name a value of the right kind. A raw role's ARN is `resources.ID.Arn`, and its name is `resources.ID`.
    ///
    /// ```yaml
    /// resources:
    ///   Web: {Type: AWS::EC2::RouteTable, Properties: {VpcId: {eksmith.ref: network.vpcId}}}
    /// ```
    Error "reference-kind",
    check: check,
    unless: ["bad-reference"],
    example_fails_at: "resources.Web.Properties.VpcId",
    fires: [
        "group.launchTemplate.securityGroups: [{eksmith.ref: network.vpcId}]" => "[0]",
        "group.launchTemplate.volume.kmsKey: {eksmith.ref: resources.A.Arn}, resources.A.Type: 'AWS::SQS::Queue'",
        "group.role.managedPolicies: [{eksmith.ref: cluster.roleArn}]" => "[0]",
        "pool.launchTemplate.securityGroups: [{eksmith.ref: cluster.name}]" => "[0]",
        "resources.A.Properties.RoleArn: {eksmith.ref: network.privateSubnets.us-west-2a}, \
         resources.A.Type: 'AWS::Events::Rule'",
        "resources.A.Properties.Roles: [{eksmith.ref: cluster.roleArn}], \
         resources.A.Type: 'AWS::IAM::InstanceProfile'" => "[0]",
    ],
    passes: [
        "group.launchTemplate.securityGroups: [{eksmith.ref: cluster.securityGroupId}, \
         {eksmith.ref: resources.A}, {eksmith.ref: resources.A.GroupId}], \
         resources.A: {Type: 'AWS::EC2::SecurityGroup', Properties: {GroupDescription: a, VpcId: {eksmith.ref: network.vpcId}}}",
        "group.launchTemplate.volume.kmsKey: {eksmith.ref: resources.A}, resources.A.Type: 'AWS::KMS::Key'",
        "group.launchTemplate.volume.kmsKey: {eksmith.ref: resources.A.Value}, \
         resources.A: {Type: 'AWS::SSM::Parameter', Properties: {Type: String, Value: a}}",
        "resources.A: {Type: 'AWS::FSx::FileSystem', \
         Properties: {FileSystemType: LUSTRE, SubnetIds: {eksmith.ref: network.privateSubnetIds}}}",
    ],
};

fn check(subject: &Subject<'_>, found: &mut Findings<'_>) {
    let mut uses = in_settings(subject);
    for (id, resource) in &subject.cluster.resources {
        let kind = resource.0["Type"].as_str().unwrap_or_default();
        walk(&resource.0, &mut Vec::new(), &mut |trail, data| {
            if let Some(Expr::Named(name)) = Expr::in_data(data)
                && let Some(key) = trail.iter().rev().find_map(Segment::key)
                && let Some(wanted) = Referent::taken_by(kind, key)
            {
                uses.push((Path::from("resources").key(id).descend(trail), name, wanted));
            }
        });
    }
    for (path, name, wanted) in uses {
        if let Some(given) = other_than(wanted, &name, subject) {
            let cause = format!("`{name}` is {given}, and this takes {}", wanted.noun());
            found.add(path, cause, format!("name {}", wanted.noun()));
        }
    }
}

/// A place, the name that it refers to, and what it takes.
type Use = (Path, String, Referent);

fn in_settings(subject: &Subject<'_>) -> Vec<Use> {
    use Referent::{KeyArn, PolicyArn, RoleArn, SecurityGroupId};
    let mut uses = Vec::new();
    let plane = &subject.cluster.control_plane;
    let at = |key| Path::from("controlPlane").join(key);
    uses.extend(each(&plane.security_groups, SecurityGroupId, || at("securityGroups")));
    let key = plane.secrets_encryption.on().and_then(|it| it.key_arn.as_ref());
    uses.extend(one(key, KeyArn, || at("secretsEncryption.keyArn")));
    for nodes in subject.nodes() {
        let groups = &nodes.template.security_groups;
        uses.extend(each(groups, SecurityGroupId, || nodes.setting("securityGroups")));
        if let Some(ssh) = &nodes.template.ssh {
            let at = || nodes.setting("ssh.securityGroups");
            uses.extend(each(&ssh.security_groups, SecurityGroupId, at));
        }
        for (key, volume) in nodes.volumes() {
            uses.extend(one(volume.kms_key.as_ref(), KeyArn, || {
                nodes.setting(&key).join("kmsKey")
            }));
        }
    }
    for (path, role) in subject.roles() {
        uses.extend(each(&role.managed_policies, PolicyArn, || path.join("managedPolicies")));
    }
    for account in &subject.plan.service_accounts {
        let target = account.target_role_arn.as_ref();
        uses.extend(one(target, RoleArn, || account.path.join("targetRoleArn")));
    }
    uses
}

fn one<K>(value: Option<&Value<K>>, wanted: Referent, path: impl Fn() -> Path) -> Option<Use> {
    let Expr::Named(name) = &value?.expr else { return None };
    Some((path(), name.clone(), wanted))
}

fn each<K>(values: &[Value<K>], wanted: Referent, path: impl Fn() -> Path) -> Vec<Use> {
    let values = values.iter().enumerate();
    values.filter_map(|(index, it)| one(Some(it), wanted, || path().index(index))).collect()
}

/// What the value called `name` is, if that is known and is not what is `wanted`.
fn other_than(wanted: Referent, name: &str, subject: &Subject<'_>) -> Option<String> {
    let (given, otherwise) = match Expr::of_raw_resource(name) {
        Some(Expr::Attribute { resource, attribute, .. }) => {
            let kind = subject.cluster.resources.get(&resource)?.0["Type"].as_str()?;
            let attribute = attribute.unwrap_or_default();
            if wanted.is_met_by(kind, &attribute) {
                return None;
            }
            let noun = if attribute.is_empty() { "id or name" } else { "ARN" };
            let itself = Referent::is_of_itself(kind, &attribute);
            (
                Referent::given_by(kind, &attribute),
                itself.then(|| format!("the {noun} of an {kind}")),
            )
        }
        _ if name.starts_with("network.privateSubnets.") => (Some(Referent::SubnetId), None),
        _ => {
            let (owner, _) = name.split_once('.')?;
            let is_built_in =
                ["addons", "cluster", "karpenter", "network", "nodeGroups", "serviceAccounts"]
                    .contains(&owner);
            (Referent::named(name), is_built_in.then(|| "something else".to_owned()))
        }
    };
    match given {
        Some(given) => (given != wanted).then(|| given.noun().to_owned()),
        None => otherwise,
    }
}
