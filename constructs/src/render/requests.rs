//! What a construct may ask of the rest of the cluster, and of the lock.

use serde_json::json;

use super::{Body, Construct, Scope};
use crate::base::{Diagnostic, Path};
use crate::model::assembly::Action;
use crate::model::lock::FileSystemFact;
use crate::resolve::Lineage;
use crate::spec::{Addon, Identity, Role, ServiceAccount, Statement};

/// What [`Scope::later`] put off.
pub(crate) struct Deferred {
    lineage: Lineage,
    build: Box<dyn FnOnce(&mut Scope<'_>)>,
}

impl Scope<'_> {
    /// Runs `build` at this construct's place once every group, pool, add-on and service account has
    /// been added, so that it may depend on them whatever the order of the constructs.
    pub fn later(&mut self, build: impl FnOnce(&mut Scope<'_>) + 'static) {
        self.deferred.push(Deferred { lineage: self.lineage.clone(), build: Box::new(build) });
    }

    pub(crate) fn build_deferred(&mut self) {
        self.plan.sort();
        while !self.deferred.is_empty() {
            let mut round = std::mem::take(&mut self.deferred);
            round.sort_by_cached_key(|it| it.lineage.path());
            round.into_iter().for_each(|it| self.at(it.lineage, it.build));
            self.plan.sort();
        }
    }

    /// Whether the cluster lists this add-on, on or off. Call it inside [`later`](Self::later).
    pub fn has_addon(&self, name: &str) -> bool {
        self.plan.addons.iter().any(|it| it.name == name)
    }

    /// Whether this add-on was running when the cluster was adopted.
    pub fn has_adopted_addon(&self, name: &str) -> bool {
        self.facts.is_adopted(&Path::from("addons").key(name))
    }

    /// Whether a manifest has a storage class with this provisioner. Call it inside
    /// [`later`](Self::later).
    pub fn has_storage_class(&self, provisioner: &str) -> bool {
        self.drafts.iter().any(|draft| match &draft.body {
            Body::Other(Action::Manifests(manifests)) => (manifests.objects.iter())
                .any(|it| it["kind"] == "StorageClass" && it["provisioner"] == provisioner),
            _ => false,
        })
    }

    /// Makes sure that the cluster has an add-on. Call it inside [`later`](Self::later).
    ///
    /// Its role gets only the permissions that are given here. Where the user lists the add-on, their
    /// settings go over this configuration, and their permissions are added to these.
    /// A chart of that name, or the add-on of the cluster's owner, takes its place.
    pub fn require_addon(&mut self, addon: Addon) {
        let path = Path::from("addons").key(&addon.name);
        let is_supplied = self.cluster.host_runs(&addon.name)
            || self.plan.charts.iter().any(|it| it.chart.contains(addon.name.as_str()));
        let statements = addon.role.as_ref().map(|role| role.statements.clone());
        let takes_role = match self.plan.addons.iter_mut().find(|it| it.name == addon.name) {
            None if is_supplied => false,
            None => {
                let addon = Addon { has_exact_role: addon.role.is_some(), ..addon };
                return self.at(Lineage::default(), |scope| scope.add(&addon));
            }
            Some(listed) => {
                let listed = &mut listed.construct;
                let theirs = std::mem::replace(&mut listed.configuration, addon.configuration);
                listed.configuration.merge(theirs);
                // One that was adopted with no role gets its permissions in some other way.
                let is_made = listed.role.as_ref().map(|role| role.arn.is_none());
                let is_made = is_made.unwrap_or(!self.facts.is_adopted(&path));
                if let Some(needed) = addon.role.filter(|_| is_made) {
                    listed.role = Some(listed.role.take().unwrap_or_default().on_top_of(needed));
                    listed.has_exact_role = true;
                }
                is_made
            }
        };
        // A usual role has what is needed everywhere, but knows nothing of these resources.
        if !takes_role && statements.iter().flatten().any(|it| it.0["Resource"] != json!(["*"])) {
            let cause =
                format!("{} needs access to these, and eksmith does not make its role", addon.name);
            let fix = "give its role that access yourself, and list `foreign-grant` under `allow`";
            self.report(Diagnostic::error("foreign-grant", self.path(), cause, fix));
        }
    }

    /// Adds statements to the role of a service account, and the account itself if the cluster does
    /// not list it. Call it inside [`later`](Self::later). A problem is reported at `asker`.
    pub fn grant(&mut self, asker: Path, namespace: &str, name: &str, statements: Vec<Statement>) {
        let account = ServiceAccount::new(namespace, name);
        let mut accounts = self.plan.service_accounts.iter_mut();
        match accounts.find(|it| it.name == account.name).map(|it| &mut it.construct) {
            Some(listed) if listed.role.arn.is_some() || listed.target_role_arn.is_some() => {
                let cause =
                    format!("the pods of {} use a role that eksmith does not make", listed.name);
                let fix = "give that role the permissions yourself, and remove this entry";
                self.report(Diagnostic::error("foreign-grant", asker, cause, fix));
            }
            Some(listed) => listed.role = listed.role.clone().statements(statements),
            None => {
                let role = Role::new().statements(statements);
                let account = account.identity(self.identity_in(namespace)).role(role);
                self.at(Lineage::default(), |scope| scope.add(&account));
            }
        }
    }

    /// How pods of `namespace` can get a role: by Pod Identity, unless they run on Fargate.
    pub fn identity_in(&self, namespace: &str) -> Identity {
        if self.is_on_fargate(namespace) { Identity::Irsa } else { Identity::PodIdentity }
    }

    /// Adds a service, such as `fsx`, to those that `network.endpoints` makes endpoints for.
    pub fn require_endpoint(&mut self, service: impl Into<String>) {
        self.plan.endpoints.insert(service.into());
    }

    /// What [`pin`](Self::pin) recorded at `place` in the lock.
    pub fn pinned(&self, place: &Path) -> Option<String> {
        self.facts.used.pins.get(place).cloned()
    }

    /// Records a choice in the lock, once no fact is missing. It stays there after the construct
    /// goes, until `lock --update` names a path that holds `place`. A new VPC keeps its subnets in a
    /// zone that is pinned at a place which ends in `zone`.
    pub fn pin(&mut self, place: Path, choice: impl Into<String>) {
        self.facts.new_pins.insert(place, choice.into());
    }

    /// What AWS says of an FSx for Lustre or EFS file system. `lock` looks it up for `asker`.
    pub fn file_system(
        &mut self,
        asker: &Path,
        id: &str,
        is_lustre: bool,
    ) -> Option<FileSystemFact> {
        self.facts.file_system(asker, id, is_lustre)
    }

    /// The scripts that the cluster's outermost constructs have for the nodes of a group.
    pub(super) fn node_scripts(&self, group: &str, has_efa: bool) -> Vec<String> {
        let script = |construct: &&dyn Construct| construct.node_script(group, has_efa);
        let mut scripts = Vec::from_iter(self.outermost.iter().filter_map(script));
        scripts.sort();
        scripts.dedup();
        scripts
    }
}
