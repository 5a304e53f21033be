//! EFS file systems.

use std::sync::OnceLock;

use serde_json::json;

use super::claims::{self, Mount};
use super::firewall::{self, Ports};
use super::store::{Store, add_data, check_file_system_id, refuse_for_existing};
use crate::api::{Construct, Path, RawResource, Scope, Stack, Text};
use crate::spec::Efs;

pub(super) const PORTS: Ports = Some((2049, 2049));

impl Construct for Efs {
    fn path(&self) -> Path {
        Path::from("efs").key(&self.name)
    }

    fn build(&self, scope: &mut Scope<'_>) {
        self.add_to(scope);
    }
}

/// Adds a file system. Returns whether it is reached through mount targets that it came with.
pub(super) fn add(efs: &Efs, scope: &mut Scope<'_>) -> bool {
    #[derive(Debug)]
    struct Watched<'a>(&'a Efs, OnceLock<bool>);

    impl Construct for Watched<'_> {
        fn path(&self) -> Path {
            self.0.path()
        }

        fn build(&self, scope: &mut Scope<'_>) {
            self.1.get_or_init(|| self.0.add_to(scope));
        }
    }

    let watched = Watched(efs, OnceLock::new());
    scope.add(&watched);
    watched.1.get() == Some(&true)
}

impl Efs {
    fn add_to(&self, scope: &mut Scope<'_>) -> bool {
        let Some(store) = Store::named(scope, "efs", &self.name, self.renamed_from.as_deref())
        else {
            return false;
        };
        let (id, has_own_targets) = match &self.existing {
            Some(id) => (id.as_str().into(), self.lacks_targets(scope, &store, id)),
            None => (make(scope, &store), true),
        };
        scope.export(format!("storage.efs.{}.id", self.name), &id);

        let access = has_own_targets.then(|| mount_targets(scope, &store, &id));
        let source = |_: &str| {
            json!({
                "driver": "efs.csi.aws.com",
                "volumeHandle": id,
                "volumeAttributes": {"encryptInTransit": "true"},
            })
        };
        let mount = Mount { source, options: Vec::new(), works_on_fargate: true };
        claims::add(scope, &store, &self.claims, access, mount);
        !has_own_targets
    }

    /// Whether an existing file system has no mount targets but those that this entry gave it.
    fn lacks_targets(&self, scope: &mut Scope<'_>, store: &Store, id: &str) -> bool {
        refuse_for_existing(scope, &[("renamedFrom", self.renamed_from.is_some())]);
        let asker = scope.path().join("existing");
        let fact = check_file_system_id(scope, id).then(|| scope.file_system(&asker, id, false));
        let own = format!("{}/{}", scope.cluster().name(), store.mount_stack(scope).step());
        fact.flatten().is_some_and(|it| it.vpc.is_none() || it.security_group_made_by == Some(own))
    }
}

/// Returns its id. Its stack has nothing of the network, so keeping it does not keep the VPC.
fn make(scope: &mut Scope<'_>, store: &Store) -> Text {
    let mut stack = store.data_stack(scope);
    let only_tls = json!({
        "Effect": "Allow",
        "Principal": {"AWS": "*"},
        "Action": [
            "elasticfilesystem:ClientMount",
            "elasticfilesystem:ClientRootAccess",
            "elasticfilesystem:ClientWrite",
        ],
        "Condition": {"Bool": {
            "aws:SecureTransport": "true",
            "elasticfilesystem:AccessedViaMountTarget": "true",
        }},
    });
    let name = format!("{}-{}", scope.cluster().name(), store.label);
    let properties = json!({
        "BackupPolicy": {"Status": "ENABLED"},
        "Encrypted": true,
        "FileSystemPolicy": {"Version": "2012-10-17", "Statement": [only_tls]},
        "FileSystemTags": [{"Key": "Name", "Value": name}],
        "ThroughputMode": "elastic",
    });
    let resource = RawResource::new("AWS::EFS::FileSystem", properties);
    let id: Text = add_data(&mut stack, "FileSystem", resource).reference();
    stack.publish(id.clone());
    scope.add_stack(stack);
    id
}

fn mount_targets(scope: &mut Scope<'_>, store: &Store, id: &Text) -> Stack {
    let mut stack = store.mount_stack(scope);
    let group = firewall::add_group(scope, &mut stack, "NFS from the nodes to an EFS file system");
    let cluster = scope.cluster();
    firewall::let_in(&mut stack, "FromNodes", &group, &cluster.node_security_group_id(), PORTS);
    if cluster.nodes_are_apart() {
        firewall::let_in(&mut stack, "FromFargate", &group, &cluster.security_group_id(), PORTS);
    }
    for mut subnet in scope.subnets() {
        // A zone takes one mount target, so none could be replaced by one in another subnet.
        if let Some(vpc) = cluster.existing_vpc_id().filter(|_| !subnet.zone.is_empty()) {
            let place = store.home.key(vpc).key(&subnet.zone);
            subnet.id = scope.pinned(&place).map_or(subnet.id, Into::into);
            subnet.id.as_literal().into_iter().for_each(|id| scope.pin(place.clone(), id));
        }
        let letter = subnet.zone.strip_prefix(cluster.region()).unwrap_or_default();
        // A local zone takes no mount target.
        if !letter.contains('-') {
            let properties =
                json!({"FileSystemId": id, "SecurityGroups": [group], "SubnetId": subnet.id});
            let target = RawResource::new("AWS::EFS::MountTarget", properties);
            stack.add(format!("MountTarget{}", letter.to_uppercase()), target);
        }
    }
    stack
}
