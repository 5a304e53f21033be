//! Whether an adopted group or profile is still the one that the config describes.
//!
//! The lock has the settings that it was imported with. While those that cannot change in place are
//! the same, it is rendered as it was found, and after that as any other. The lock keeps it either
//! way, so taking an edit back takes back what the edit would have done.

use serde::Deserialize;

use super::{Context, Subnet};
use crate::base::settings::Switch;
use crate::model::lock::{Adopted, AdoptedTemplate};
use crate::spec::{FargateProfile, LaunchTemplate, NodeGroup, Subnets, UpdateStrategy};

/// A group as it was adopted, and how much of that is left.
#[derive(Clone, Debug)]
pub(crate) struct Origin {
    pub found: Adopted,
    /// Its settings at the time.
    pub was: NodeGroup,
    /// Whether the group in AWS is still that one. EKS changes few settings of a managed group.
    pub stays: bool,
    /// Whether it launches from a template that is not eksmith's, or from none.
    pub keeps_template: bool,
}

impl Origin {
    /// That of `group`, judged by all but its subnets. Its nodes are on `version`.
    pub fn of(group: &NodeGroup, version: &str, context: &mut Context<'_, '_>) -> Option<Self> {
        let found = context.facts.adopted(&context.path)?;
        let was =
            NodeGroup::deserialize(&found.settings).ok().filter(|it| it.kind == group.kind)?;
        let (old, new) = (&was.launch_template, &group.launch_template);
        let is_outdated = found.template.is_some() && was.version.as_deref() != Some(version);
        // A node takes up pod subnets only as it starts, and a warm pool needs an image that EKS picks.
        let labels_its_nodes = !new.family().is_windows() && new.existing.is_none();
        let gains_pod_subnets =
            context.network.pod_label().is_some() && !context.facts.had_pod_subnets();
        let needs_new_nodes = (gains_pod_subnets && labels_its_nodes)
            || (found.template.is_some() && group.warm_pool != Switch::Unset);
        let launches_alike =
            is_same_but_for_its_version(old, new) && was.role == group.role && !needs_new_nodes;
        let (stays, keeps_template) = if group.is_managed() {
            // A group is held back at a version of its template, so it must have one.
            let cannot_be_held = group.strategy() == UpdateStrategy::Manual
                && found.template.is_none()
                && new.existing.is_none();
            let stays =
                launches_alike && buys_alike(&was, group) && !is_outdated && !cannot_be_held;
            (stays, stays)
        } else {
            let joins_alike = was.labels == group.labels && was.taints == group.taints;
            (true, new.existing.is_some() || (launches_alike && joins_alike && !is_outdated))
        };
        Some(Self { found: found.clone(), was, stays, keeps_template })
    }

    /// Its own subnets, unless the config now chooses others.
    pub fn subnets(&self, group: &NodeGroup) -> Option<Subnets> {
        (self.was.subnets == group.subnets && self.was.zones == group.zones)
            .then(|| Subnets::Ids(self.found.subnets.clone()))
    }

    /// A managed group cannot move.
    pub fn placed_in(mut self, subnets: &[Subnet]) -> Self {
        if self.was.is_managed() && !self.found.is_in(subnets) {
            (self.stays, self.keeps_template) = (false, false);
        }
        self
    }

    /// Whether its instances are still bought as they were.
    pub fn buys_alike(&self, group: &NodeGroup) -> bool {
        buys_alike(&self.was, group)
    }

    /// The template that it keeps, unless the config names one.
    pub fn template(&self) -> Option<&AdoptedTemplate> {
        self.found.template.as_ref().filter(|_| self.keeps_template)
    }
}

fn buys_alike(was: &NodeGroup, is: &NodeGroup) -> bool {
    was.instance_types == is.instance_types && was.capacity == is.capacity && was.spot == is.spot
}

fn is_same_but_for_its_version(old: &LaunchTemplate, new: &LaunchTemplate) -> bool {
    let mut new = new.clone();
    if let Some((old, new)) = old.existing.as_ref().zip(new.existing.as_mut()) {
        new.version = old.version;
    }
    *old == new
}

impl Adopted {
    /// Whether `profile`, in `subnets`, is this one. None of a profile's settings can change.
    pub(crate) fn is_profile(&self, profile: &FargateProfile, subnets: &[Subnet]) -> bool {
        FargateProfile::deserialize(&self.settings)
            .is_ok_and(|was| was.selectors == profile.selectors && was.role == profile.role)
            && self.is_in(subnets)
    }

    fn is_in(&self, subnets: &[Subnet]) -> bool {
        let has = |id: &String| subnets.iter().any(|it| it.id.as_literal() == Some(id));
        subnets.len() == self.subnets.len() && self.subnets.iter().all(has)
    }
}
