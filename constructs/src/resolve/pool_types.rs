//! Keeps a pool that names no types off those on which its nodes could not work.

use super::{Addressing, Context, Improvement, PoolPlan, TYPE_KEY};
use crate::model::catalogue;
use crate::spec::{Arch, NodePool, Operator, PoolType, Requirement};

const HYPERVISOR_KEY: &str = "karpenter.k8s.aws/instance-hypervisor";

impl PoolPlan {
    pub(super) fn find_type_limits(&self, context: &mut Context<'_, '_>) -> Vec<Requirement> {
        if !self.launch.machines.is_empty() || !context.facts.has(Improvement::PoolTypes) {
            return Vec::new();
        }
        let addressing = Addressing::followed(context.cluster, context.facts);
        let overcounted = self.overcounted_types(addressing, context);
        if self.pool.launch_template.efa.is_on() {
            let mut types = self.types_with_efa(context);
            types.retain(|name| !overcounted.contains(name));
            return vec![Requirement::one_of(TYPE_KEY, types)];
        }
        // Only Nitro takes prefixes.
        let needs_nitro = addressing.on(self.pool.launch_template.family()).needs_nitro()
            && self.kind == PoolType::Karpenter
            && self.pool.requirements.iter().all(|it| it.key != HYPERVISOR_KEY);
        let not_xen = || Requirement::new(HYPERVISOR_KEY, Operator::NotIn).values(["xen"]);
        let mut limits = Vec::from_iter(needs_nitro.then(not_xen));
        if !overcounted.is_empty() {
            limits.push(Requirement::new(TYPE_KEY, Operator::NotIn).values(overcounted));
        }
        limits
    }

    /// No label tells of an EFA, so they are listed. The lock keeps the list, as a newer catalogue
    /// must not change the pool. It is empty if the pool asks for a family that the list lacks.
    fn types_with_efa(&self, context: &mut Context<'_, '_>) -> Vec<String> {
        let facts = &mut *context.facts;
        let mut all = facts.selection(&context.path).to_vec();
        if all.is_empty() {
            let has_efa =
                |name: &&str| catalogue::instance_type(name).is_some_and(|it| it.efas > 0);
            all = catalogue::instance_type_names().filter(has_efa).map(str::to_owned).collect();
        }
        facts.select(&context.path, &all);
        let is_listed = |wanted: &String| all.iter().any(|name| family(name) == family(wanted));
        let mut wanted = self.pool.requirements.iter().filter(|it| {
            it.operator == Operator::In
                && (it.key == TYPE_KEY || it.key.ends_with("/instance-family"))
        });
        if !wanted.all(|requirement| requirement.values.iter().all(is_listed)) {
            return Vec::new();
        }
        all.retain(|name| {
            let arch =
                facts.peek_instance_type(name).and_then(|it| Arch::from_word(&it.architecture));
            arch.is_some_and(|arch| self.arches.contains(&arch)) && allows(&self.pool, name)
        });
        all
    }
}

fn family(name: &str) -> &str {
    name.split('.').next().unwrap_or(name)
}

/// Whether the requirements that go by a type's name leave it.
pub(super) fn allows(pool: &NodePool, name: &str) -> bool {
    pool.requirements.iter().all(|requirement| match requirement.key.rsplit('/').next() {
        Some("instance-type") => requirement.allows(name),
        Some("instance-family") => requirement.allows(family(name)),
        _ => true,
    })
}
