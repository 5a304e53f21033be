//! What cannot be handed from one part of a cluster to another within a deploy.

use std::collections::HashMap;

use ipnet::Ipv4Net;

use super::resolve::Side;
use super::{Comparison, kinds};
use crate::base::Path;
use crate::model::assembly::StepRole;

impl Comparison<'_> {
    pub(super) fn check_moves(&self) {
        self.check_entries();
        self.check_pod_range();
        self.check_local_groups();
    }

    fn check_entries(&self) {
        let deployed: HashMap<&str, &str> = entries(self.before).collect();
        let has_moved = |(id, step): &(&str, &str)| deployed.get(id).is_some_and(|old| old != step);
        if let Some((id, step)) = entries(self.after).find(has_moved) {
            let cause = format!("{id} is in the stack {}, and would move to {step}", deployed[id]);
            self.refuse(
                "access-move",
                "access",
                cause,
                "restore the lock, or run `eksmith lock --update access`",
            );
        }
    }

    fn check_pod_range(&self) {
        if let Some((old, new)) = pod_range(self.before).zip(pod_range(self.after))
            && old != new
            && (old.contains(&new) || new.contains(&old))
        {
            let cause = format!("the VPC cannot gain {new} while its pods are in {old}");
            self.refuse(
                "pod-range-overlap",
                "network.podCidr",
                cause,
                "choose a range beside the old one",
            );
        }
    }

    fn check_local_groups(&self) {
        let steps = self.before.assembly.steps.iter();
        let cluster = (steps.filter(|(_, it)| it.role == StepRole::ControlPlane))
            .flat_map(|(step, _)| self.before.definitions(step))
            .find(|(_, it)| it["Type"] == kinds::CLUSTER);
        let outpost = cluster.and_then(|(_, it)| it["Properties"].get("OutpostConfig"));
        if outpost.is_none_or(|it| it.get("EtcdInstanceType").is_some()) {
            return;
        }
        let removed =
            self.before.assembly.steps.keys().filter(|it| self.after.action(it).is_none());
        for group in removed
            .filter_map(|step| self.before.stack(step)?.group.as_ref())
            .filter(|it| it.max > 0)
        {
            let cause = format!(
                "the nodes of {} would lose their access before they are drained",
                group.name
            );
            let path = Path::from("nodeGroups").key(&group.name);
            self.refuse(
                "local-group-removal",
                path.as_str(),
                cause,
                "deploy the group with `size: 0` first",
            );
        }
    }
}

/// The logical id of each access entry in the stacks that list people, with its step.
fn entries(side: Side<'_>) -> impl Iterator<Item = (&str, &str)> {
    let steps = side.assembly.steps.iter().filter(|(_, step)| step.role == StepRole::Access);
    steps.flat_map(move |(step, _)| {
        let own = side.definitions(step).filter(|(_, it)| it["Type"] == kinds::ACCESS_ENTRY);
        own.map(move |(id, _)| (id, step.as_str()))
    })
}

fn pod_range(side: Side<'_>) -> Option<Ipv4Net> {
    let (step, _) = side.assembly.steps.iter().find(|(_, it)| it.role == StepRole::Network)?;
    let (_, range) = side.definitions(step).find(|(id, _)| id.starts_with("PodRange"))?;
    range["Properties"]["CidrBlock"].as_str()?.parse().ok()
}
