//! The types on which Karpenter counts more pods than one interface of prefixes holds.
//!
//! A node class has one `maxPods` for all types, and no number is right for both these and the small
//! ones. So a pool does without them, unless its requirements may be asking for them.

use super::pool_types::allows;
use super::{Addressing, Context, PoolPlan, TYPE_KEY};
use crate::model::catalogue::{self, InstanceType};
use crate::spec::{Operator, PoolType, Requirement};

const INSTANCE_LABEL: &str = "karpenter.k8s.aws/instance-";
/// The labels of an instance that every size of its family shares.
const OF_FAMILY: [&str; 5] = ["category", "cpu-manufacturer", "family", "generation", "hypervisor"];

impl PoolPlan {
    /// Those that it must not launch. The lock keeps them, as a newer catalogue must not change it.
    pub(super) fn overcounted_types(
        &self,
        addressing: Addressing,
        context: &mut Context<'_, '_>,
    ) -> Vec<String> {
        if !self.may_overcount(addressing) || self.pool.requirements.iter().any(picks_sizes) {
            return Vec::new();
        }
        let choice = context.path.join("requirements");
        let mut all = context.facts.selection(&choice).to_vec();
        if all.is_empty() {
            all = overcounted(addressing).map(|(name, _)| name.to_owned()).collect();
        }
        context.facts.select(&choice, &all);
        all
    }

    /// One that it may launch all the same, as it picks its own sizes.
    pub fn overcounted_choice(&self, addressing: Addressing) -> Option<&'static str> {
        let requirements = &self.pool.requirements;
        if !self.may_overcount(addressing) || !requirements.iter().any(picks_sizes) {
            return None;
        }
        let is_allowed = |(name, machine): &(&str, InstanceType)| {
            allows(&self.pool, name)
                && requirements.iter().all(|it| match it.key.strip_prefix(INSTANCE_LABEL) {
                    Some("size") => name.split_once('.').is_some_and(|(_, size)| it.allows(size)),
                    Some("cpu") => it.allows(&machine.vcpus.to_string()),
                    Some("memory") => it.allows(&machine.memory_mib.to_string()),
                    _ => true,
                })
        };
        overcounted(addressing).find(is_allowed).map(|(name, _)| name)
    }

    fn may_overcount(&self, addressing: Addressing) -> bool {
        let template = &self.pool.launch_template;
        addressing.on(template.family()).has_one_interface_of_prefixes()
            && self.kind == PoolType::Karpenter
            && self.launch.machines.is_empty()
            && !template.limits_pods()
    }
}

fn overcounted(addressing: Addressing) -> impl Iterator<Item = (&'static str, InstanceType)> {
    catalogue::instance_type_names()
        .filter_map(|name| Some((name, catalogue::instance_type(name)?)))
        .filter(move |(_, machine)| addressing.outgrows_one_interface(machine))
}

/// Whether it could leave a pool only the largest types of a family.
fn picks_sizes(requirement: &Requirement) -> bool {
    let label = requirement.key.strip_prefix(INSTANCE_LABEL);
    matches!(requirement.operator, Operator::In | Operator::Gt | Operator::Gte)
        && (requirement.key == TYPE_KEY || label.is_some_and(|it| !OF_FAMILY.contains(&it)))
}
