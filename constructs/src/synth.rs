//! One way through: constructs, then links, then rules.

use std::collections::BTreeMap;

use crate::base::document::Node;
use crate::base::settings::{Duration, Section};
use crate::base::threads::Threads;
use crate::base::{Diagnostic, Files, Path};
use crate::link::{self, Linked};
use crate::model::Synthesis;
use crate::model::assembly::{self, Assembly, EksEndpoint, Identity};
use crate::model::lock::Lock;
use crate::render::{
    Construct, Scope, access, addon, auto_mode, compute, fargate, hybrid, node_pool, raw_resources,
};
use crate::resolve::{Facts, Lineage};
use crate::rules;
use crate::spec::Cluster;

impl Cluster {
    /// Synthesizes with no lock and no files.
    #[doc(hidden)]
    pub fn synth(&self) -> Synthesis {
        self.synth_with(&Lock::default(), &BTreeMap::new())
    }

    /// Synthesizes. This is a pure function: equal arguments give equal bytes.
    #[doc(hidden)]
    pub fn synth_with(&self, lock: &Lock, files: &dyn Files) -> Synthesis {
        self.synthesize(lock, files, None)
    }

    /// The same, for a cluster that may have been read from `config`.
    pub(crate) fn synthesize(
        &self,
        lock: &Lock,
        files: &dyn Files,
        config: Option<&Node>,
    ) -> Synthesis {
        let mismatches = self.mismatches(lock);
        if !mismatches.is_empty() {
            return refuse_lock(mismatches, self.synthesize(&Lock::default(), files, config));
        }
        if self.control_plane.existing && self.host.is_none() {
            return self.on_its_host(lock).synthesize(lock, files, config);
        }
        let build_and_link = |threads| {
            let mut scope = Scope::new(self, Facts::new(self, lock), files);
            self.build_parts(&mut scope);
            scope.build_deferred();
            self.build_shared(&mut scope);
            (link::link(&mut scope, config, threads), scope)
        };
        // Two threads keep no order, and in the rare case that it matters, one starts again.
        let (Linked { steps, .. }, scope) = match build_and_link(Threads::Two) {
            (linked, _) if linked.depends_on_order => build_and_link(Threads::One),
            made => made,
        };
        let Scope { plan, facts, mut diagnostics, .. } = scope;
        let lock = facts.next_lock();
        let assembly = Assembly {
            format: assembly::FORMAT,
            cluster: self.identity(&lock),
            steps,
            missing: facts.missing.into_iter().collect(),
        };
        rules::judge(
            &rules::Subject {
                cluster: self,
                plan: &plan,
                lock: &lock,
                assembly: &assembly,
                resources: (&assembly).into(),
                files,
                config,
            },
            &mut diagnostics,
        );
        Synthesis {
            cluster: assembly.cluster.clone(),
            missing: assembly.missing.clone(),
            wanted: facts.wanted.into_iter().collect(),
            asked: facts.asked.into_iter().collect(),
            assembly: diagnostics.iter().all(|found| !found.is_error()).then_some(assembly),
            diagnostics,
            lock,
        }
    }

    /// The signs that `lock` is another cluster's.
    fn mismatches(&self, lock: &Lock) -> Vec<Diagnostic> {
        let Self { name, region, .. } = self;
        let renamed = lock.name.as_ref().filter(|locked| *locked != name).map(|locked| {
            let cause =
                format!("the lock is that of {locked}, and a deploy would make {name} beside it");
            let fix = format!(
                "restore `name: {locked}`; or, for a second cluster, delete the lock file, which \
                 leaves {locked} running"
            );
            Diagnostic::error("lock-name", "name".into(), cause, fix)
        });
        let moved = lock.region.as_ref().filter(|locked| *locked != region).map(|locked| {
            let cause =
                format!("the lock holds facts of {locked}, and a cluster cannot move to {region}");
            let fix = "restore `region`, or delete the lock file to start a new cluster";
            Diagnostic::error("lock-region", "region".into(), cause, fix)
        });
        renamed.into_iter().chain(moved).collect()
    }

    /// The constructs that the user listed. One that looks at others does so later.
    fn build_parts<'a>(&'a self, scope: &mut Scope<'a>) {
        fn add_all(scope: &mut Scope<'_>, section: &Section<impl Construct>) {
            section.0.iter().for_each(|construct| scope.add(construct));
        }
        scope.outermost.push(&self.storage);
        scope.outermost.extend(self.load_balancer_controller.on().map(|it| it as &dyn Construct));
        scope.outermost.extend(self.gpu_monitoring.on().map(|it| it as &dyn Construct));
        scope.outermost.extend(self.added_constructs());

        for (index, entry) in self.access.iter().enumerate() {
            scope.at(Lineage(vec![Path::from("access").index(index)]), |scope| entry.build(scope));
        }
        add_all(scope, &self.identity_providers);
        add_all(scope, &self.node_groups);
        add_all(scope, &self.fargate_profiles);
        add_all(scope, &self.node_pools);
        add_all(scope, &self.addons);
        add_all(scope, &self.capabilities);
        add_all(scope, &self.service_accounts);
        add_all(scope, &self.charts);
        add_all(scope, &self.manifests);
        scope.outermost.clone().into_iter().for_each(|construct| scope.add(construct));
        scope.at_key("resources", raw_resources::build_raw_resources);
    }

    /// What serves the whole cluster. Each looks at all that came before it: Karpenter may bring a
    /// Fargate profile, a role may need an add-on or an OIDC provider, and those need endpoints.
    fn build_shared(&self, scope: &mut Scope<'_>) {
        crate::render::service_account::build_all(scope);
        if let Some(karpenter) = self.karpenter.on() {
            scope.add(karpenter);
        }
        scope.at_key("autoMode", auto_mode::build_node_role);
        scope.at_key("nodePools", node_pool::keys::build_stack);
        scope.at_key("fargateProfiles", fargate::build_profiles);
        scope.add(&self.device_plugins);
        addon::build_all(scope);
        scope.add(&self.control_plane);
        scope.at_key("access", access::build_stack);
        scope.add(&self.network);
        scope.at_key("controlPlane.remoteNetworks", hybrid::build_stack);
        compute::mark_first(scope);
    }

    fn identity(&self, lock: &Lock) -> Identity {
        Identity {
            name: self.name.clone(),
            region: self.region.clone(),
            version: self.version.clone(),
            account: self.account.clone().or_else(|| lock.account.clone()),
            ttl_seconds: self.ttl.as_ref().and_then(Duration::as_seconds),
            deletion_protection: self.control_plane.deletion_protection,
            tags: self.tags.clone(),
            deploy_role: self.deploy_role.clone(),
            attached: self.host_fact().map(|fact| assembly::Attachment {
                config_id: fact.config_id.clone(),
                endpoint: fact.endpoint.clone(),
                certificate_authority: fact.certificate_authority.clone(),
                cni: fact.cni.clone(),
            }),
            direct_api: self.control_plane.direct_api.on().map(|direct| EksEndpoint {
                endpoint: direct.endpoint.clone(),
                signing_name: direct.signing_name.clone(),
                headers: (direct.headers.iter())
                    .filter_map(|(name, header)| Some((name.clone(), header.value().ok()?)))
                    .collect(),
            }),
        }
    }
}

/// What is wrong with the lock, and without it. Nothing is asked, as no answer helps.
fn refuse_lock(mut mismatches: Vec<Diagnostic>, mut unlocked: Synthesis) -> Synthesis {
    let is_refused =
        |path: &Path| unlocked.diagnostics.iter().any(|it| it.is_error() && it.path == *path);
    mismatches.retain(|mismatch| !is_refused(&mismatch.path));
    unlocked.diagnostics.splice(..0, mismatches);
    Synthesis { assembly: None, missing: Vec::new(), wanted: Vec::new(), ..unlocked }
}
