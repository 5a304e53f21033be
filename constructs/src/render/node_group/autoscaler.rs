//! The tags by which the Cluster Autoscaler finds a self-managed group, and pictures its nodes.

use crate::base::settings::Map;
use crate::model::cfn::autoscaling::Tag;
use crate::render::Scope;
use crate::render::karpenter::huge_pages;
use crate::resolve::{GroupPlan, Improvement, InterfaceType, OS_KEY};

const PREFIX: &str = "k8s.io/cluster-autoscaler";
/// A group takes 50, and its stack hands down one more than the template shows.
const MOST_TAGS: usize = 49;
const LONGEST_KEY: usize = 128;

/// The tags of the group, given those of its instances.
pub(super) fn group_tags(plan: &GroupPlan, mut tags: Map<String>, scope: &Scope<'_>) -> Vec<Tag> {
    let group = &plan.group;
    if !group.size.is_fixed() {
        tags.insert(format!("{PREFIX}/enabled"), "true".to_owned());
        tags.insert(format!("{PREFIX}/{}", scope.cluster.name), "owned".to_owned());
    }
    let mut tags: Vec<Tag> = tags.into_iter().map(propagated).collect();
    // With labels or taints and no hints, it could never have grown from nothing as it should.
    let is_hinted = scope.facts.has(Improvement::AutoscalerHints)
        || !(group.labels.is_empty() && group.taints.is_empty());
    if group.size.min == 0 && !group.size.is_fixed() && is_hinted {
        for (key, value) in hints(plan) {
            let key = format!("{PREFIX}/node-template/{key}");
            let fits = tags.len() < MOST_TAGS && key.len() <= LONGEST_KEY;
            if fits && tags.iter().all(|tag| tag.key != key) {
                tags.push(Tag { key, value, propagate_at_launch: false });
            }
        }
    }
    tags
}

/// A tag that the group hands down to its instances.
pub(super) fn propagated((key, value): (String, String)) -> Tag {
    Tag { key, value, propagate_at_launch: true }
}

/// What it cannot learn from an instance type while there is no node, the most important first.
fn hints(plan: &GroupPlan) -> Vec<(String, String)> {
    let taints = plan.group.taints.iter().map(|taint| {
        let value = format!("{}:{}", taint.given_value().unwrap_or_default(), taint.effect);
        (format!("taint/{}", taint.key), value)
    });
    let labels = plan.labels.iter().map(|(key, value)| (format!("label/{key}"), value.clone()));
    let mut hints: Vec<_> = taints.chain(labels).collect();
    if plan.image.family.is_windows() {
        hints.push((format!("label/{OS_KEY}"), "windows".to_owned()));
    }
    let efas = plan.launch.interfaces.iter().filter(|it| it.kind != InterfaceType::Ena).count();
    if efas > 0 {
        hints.push(("resources/vpc.amazonaws.com/efa".to_owned(), efas.to_string()));
    }
    let template = &plan.group.launch_template;
    if let Some(size) = huge_pages::reserved(template) {
        hints.push(("resources/hugepages-2Mi".to_owned(), format!("{size}Mi")));
    }
    if let Some(size) = template.volume.gibibytes().filter(|_| template.instance_store.is_none()) {
        hints.push(("resources/ephemeral-storage".to_owned(), format!("{size}G")));
    }
    hints
}
