//! Volumes, file systems and buckets.
//!
//! A store has up to three steps. `store-KIND-NAME` holds the data and outlives the cluster, so it
//! uses nothing but the network. `custom-mount-KIND-NAME` lets the nodes in, and
//! `manifests/claims-KIND-NAME` has the volumes and claims. A file system cannot be imported into a
//! stack, so it is the stack itself that is kept, and found again by its name.

mod bucket;
mod claims;
mod drivers;
mod ebs;
mod efs;
mod firewall;
mod lustre;
mod lustre_efa;
mod lustre_zone;
mod store;

use crate::api::{Construct, Path, Scope, Switch};
use crate::spec::Storage;

impl Construct for Storage {
    fn path(&self) -> Path {
        Path::from("storage")
    }

    fn build(&self, scope: &mut Scope<'_>) {
        if *self != Self::default() {
            let this = self.clone();
            scope.later(move |scope| this.add_all(scope));
        }
    }

    fn node_script(&self, group: &str, has_efa: bool) -> Option<String> {
        let mut over_efa = self.lustre.0.iter().filter(|it| it.efa);
        let is_client = over_efa.any(|it| it.beside.as_deref().is_none_or(|name| name == group));
        (has_efa && is_client).then(|| lustre_efa::CLIENT_SCRIPT.to_owned())
    }
}

impl Storage {
    fn add_all(&self, scope: &mut Scope<'_>) {
        if let Switch::On(ebs) = &self.ebs {
            scope.add(ebs);
        }
        self.lustre.0.iter().for_each(|it| scope.add(it));
        let with_targets = Vec::from_iter(self.efs.0.iter().filter(|it| efs::add(it, scope)));
        self.buckets.0.iter().for_each(|it| scope.add(it));
        firewall::open_existing(&self.lustre.0, &with_targets, scope);
        drivers::require(self, scope);
    }
}
