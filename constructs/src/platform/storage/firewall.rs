//! The security groups of file systems, and the rules between those and the nodes'.

use std::collections::BTreeSet;

use serde_json::json;

use super::store::is_file_system_id;
use super::{efs, lustre};
use crate::api::{
    Capability, Diagnostic, FileSystemFact, Handle, Path, RawResource, Scope, SecurityGroupId,
    Stack,
};
use crate::spec::{Efs, Lustre};

/// A range of TCP ports, or else all traffic.
pub(super) type Ports = Option<(u16, u16)>;

pub(super) fn add_group(
    scope: &Scope<'_>,
    stack: &mut Stack,
    description: &str,
) -> SecurityGroupId {
    let properties = json!({"GroupDescription": description, "VpcId": scope.cluster().vpc_id()});
    stack
        .add("SecurityGroup", RawResource::new("AWS::EC2::SecurityGroup", properties))
        .attribute("GroupId")
}

/// Lets `from` in to `group`.
pub(super) fn let_in(
    stack: &mut Stack,
    id: &str,
    group: &SecurityGroupId,
    from: &SecurityGroupId,
    ports: Ports,
) -> Handle<RawResource> {
    let properties = json!({"GroupId": group, "SourceSecurityGroupId": from});
    add_rule(stack, id, "AWS::EC2::SecurityGroupIngress", properties, ports)
}

/// Lets `group` out to `to`. That ends its default rule, which lets it out to anywhere.
pub(super) fn let_out(
    stack: &mut Stack,
    id: &str,
    group: &SecurityGroupId,
    to: &SecurityGroupId,
    ports: Ports,
) -> Handle<RawResource> {
    let properties = json!({"GroupId": group, "DestinationSecurityGroupId": to});
    add_rule(stack, id, "AWS::EC2::SecurityGroupEgress", properties, ports)
}

fn add_rule(
    stack: &mut Stack,
    id: &str,
    kind: &str,
    mut properties: serde_json::Value,
    ports: Ports,
) -> Handle<RawResource> {
    properties["IpProtocol"] = json!(ports.map_or("-1", |_| "tcp"));
    let mut id = id.to_owned();
    if let Some((first, last)) = ports {
        (properties["FromPort"], properties["ToPort"]) = (json!(first), json!(last));
        id += &first.to_string();
    }
    stack.add(id, RawResource::new(kind, properties))
}

/// Lets the nodes in to the file systems that eksmith did not make. Several may share a security
/// group, which takes each rule only once, so one stack has the rules for them all.
pub(super) fn open_existing(lustre: &[Lustre], efs: &[&Efs], scope: &mut Scope<'_>) {
    let lustre = lustre.iter().map(|it| (true, "lustre", &it.name, &it.existing));
    let efs = efs.iter().map(|it| (false, "efs", &it.name, &it.existing));
    let mut groups = BTreeSet::new();
    for (is_lustre, kind, name, id) in lustre.chain(efs) {
        let Some(id) = id.as_ref().filter(|id| is_file_system_id(id)) else { continue };
        let asker = scope.path().key(kind).key(name).join("existing");
        if let Some(fact) = scope.file_system(&asker, id, is_lustre)
            && is_in_reach(scope, asker, &fact)
        {
            groups.extend(fact.security_group.map(|group| (group, is_lustre)));
        }
    }
    let (mut stack, nodes) =
        (scope.named_stack("mount-existing"), scope.cluster().node_security_group_id());
    for (group, is_lustre) in groups {
        let id = group.replace('-', "");
        let group = SecurityGroupId::from(group);
        for ports in if is_lustre { &lustre::PORTS[..] } else { &[efs::PORTS] } {
            // EC2 refuses a rule that is there already, and the file system's owner may have the
            // exact one. An idle port more makes these eksmith's own, to add and to take away.
            let [wider_below, wider_above] = [(1, 0), (0, 1)]
                .map(|(below, above)| ports.map(|(first, last)| (first - below, last + above)));
            let_in(&mut stack, &format!("To{id}Port"), &group, &nodes, wider_below);
            if is_lustre {
                let_in(&mut stack, &format!("From{id}Port"), &nodes, &group, wider_above);
            }
        }
    }
    stack.provides(Capability::Volumes);
    scope.add_stack(stack);
}

/// Whether a file system is in the cluster's VPC. If not, that is reported.
fn is_in_reach(scope: &mut Scope<'_>, asker: Path, fact: &FileSystemFact) -> bool {
    let (cluster, vpc) = (scope.cluster(), fact.vpc.as_deref().unwrap_or_default());
    let is_here = match cluster.existing_vpc_id() {
        Some(own) => own == vpc,
        None => fact.vpc_made_for.as_deref() == Some(cluster.name()),
    };
    if !is_here {
        let cause = format!("this file system is in {vpc}, and the cluster is not");
        let fix = "put the cluster there with `network.existing`; if the two VPCs are linked, open \
                   its ports yourself and allow `store-elsewhere`";
        scope.report(Diagnostic::error("store-elsewhere", asker, cause, fix));
    }
    is_here
}
