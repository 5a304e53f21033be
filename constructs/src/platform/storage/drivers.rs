//! The drivers of file systems and buckets.
//!
//! Their volumes exist already, so no driver may make or delete anything.

use serde_json::{Value as Json, json};

use super::bucket;
use crate::api::{Addon, Preset, Role, Scope, Statement};
use crate::spec::Storage;

pub(super) fn require(storage: &Storage, scope: &mut Scope<'_>) {
    // Fargate has its own driver for EFS, and mounts nothing else.
    if !scope.has_linux_instances() {
        return;
    }
    let reading = |actions: &[&str]| vec![Statement::allow(actions.iter().copied()).anywhere()];
    if !storage.lustre.0.is_empty() {
        let role = Role::new().statements(reading(&["fsx:DescribeFileSystems"]));
        let role = role.presets(if_provisioning(scope, "fsx", Preset::Fsx));
        // By itself it keeps off tainted nodes, which GPU nodes mostly are.
        let anywhere = json!({"node": {"tolerations": [{"operator": "Exists"}]}});
        let driver = driver(scope, "aws-fsx-csi-driver", role).configuration(anywhere);
        scope.require_addon(driver);
        scope.require_endpoint("fsx");
    }
    if !storage.efs.0.is_empty() {
        let role = Role::new().statements(reading(&[
            "ec2:DescribeAvailabilityZones",
            "elasticfilesystem:DescribeAccessPoints",
            "elasticfilesystem:DescribeFileSystems",
            "elasticfilesystem:DescribeMountTargets",
        ]));
        let role = role.presets(if_provisioning(scope, "efs", Preset::Efs));
        scope.require_addon(driver(scope, "aws-efs-csi-driver", role));
        scope.require_endpoint("elasticfilesystem");
    }
    let mounted = Vec::from_iter(storage.buckets.0.iter().filter(|it| !it.claims.is_empty()));
    if !mounted.is_empty() {
        let statements =
            mounted.iter().flat_map(|it| bucket::statements(it, !it.is_mounted_read_only()));
        let role = Role::new().statements(statements);
        scope.require_addon(driver(scope, "aws-mountpoint-s3-csi-driver", role));
    }
}

/// AWS's usual policy, for a driver that the user lists and has a storage class for.
fn if_provisioning(scope: &Scope<'_>, service: &str, usual: Preset) -> Option<Preset> {
    let is_listed = scope.has_addon(&format!("aws-{service}-csi-driver"));
    (is_listed && scope.has_storage_class(&format!("{service}.csi.aws.com"))).then_some(usual)
}

/// A driver's add-on, whose controller runs where the cluster's own do.
pub(super) fn driver(scope: &Scope<'_>, name: &str, role: Role) -> Addon {
    let tolerations = scope.controller_tolerations();
    let placement = match tolerations.is_empty() {
        true => Json::Null,
        false => json!({"controller": {"tolerations": tolerations}}),
    };
    Addon::new(name).role(role).configuration(placement)
}
