//! One part goes and another comes in its place: a rename, or a replacement that needs room.

use std::collections::BTreeSet;

use serde_json::{Value as Json, json};

use super::{Change, Comparison, Concern, Effect};
use crate::base::Diagnostic;
use crate::model::assembly::{
    Action, Assembly, ChartSource, GROUP_RESOURCE, Group, Step, StepRole, reserved_groups,
};

impl<'a> Comparison<'a> {
    /// Tells each removed part that has an added twin how to keep its resources.
    pub(super) fn suggest_renames(&self, changes: &mut [Change]) {
        let (before, after) = (self.before.assembly, self.after.assembly);
        let removed = only_in(before, after);
        let mut added = if removed.is_empty() { Vec::new() } else { only_in(after, before) };
        for (step, _, old, traits) in removed {
            let Some(twin) = added.iter().position(|(.., new)| *new == traits) else { continue };
            let new = &added.remove(twin).1.path;
            if let Some(change) = changes.iter_mut().find(|change| change.step == *step) {
                let text = format!(
                    "adds {new}, which is like the {old} that it removes; if that is a rename, \
                     keep what runs with `renamedFrom: {old}`"
                );
                change.note(Concern::Info, text);
            }
        }
    }

    /// Refuses groups that could launch only once others have gone, as those go last.
    pub(super) fn check_reservations(&self, changes: &[Change]) {
        let fate = |step: &str| {
            let mut of_step = changes.iter().filter(|change| change.step == step);
            of_step.find(|change| change.id == GROUP_RESOURCE).map(|change| change.action)
        };
        let nodes =
            |step: &str, group: &Group| self.observed.nodes.get(step).copied().unwrap_or(group.min);
        for (id, free) in &self.observed.reserved_room {
            let in_it = |assembly| reserved_groups(assembly).filter(|(.., own)| own == id);
            let (mut room, mut leaving) = (*free, Vec::new());
            for (step, group, _) in in_it(self.before.assembly) {
                let next = self.after.stack(step).and_then(|stack| stack.group.as_ref());
                match (fate(step), nodes(step, group)) {
                    (_, 0) => {}
                    (Some(Effect::Remove | Effect::Replace), _) => leaving.push((step, group)),
                    (_, held) => room += next.map_or(0, |next| held.saturating_sub(next.max)),
                }
            }
            let Some(&(old_step, old)) = leaving.first() else { continue };
            for (step, group, _) in in_it(self.after.assembly) {
                let (needed, rename) = match fate(step) {
                    Some(Effect::Add) => (group.initial, true),
                    Some(Effect::Replace) => {
                        (nodes(step, group).min(group.max).max(group.min), false)
                    }
                    _ => continue,
                };
                if let Some(left) = room.checked_sub(needed) {
                    room = left;
                    continue;
                }
                let (held, old) = (nodes(old_step, old), &old.name);
                let cause = format!(
                    "the new group needs room for {needed} in {id} before {old} gives up its \
                     {held}, and there is room for {room}"
                );
                let first = match rename {
                    true => format!("set `renamedFrom: {old}` if only the name changes; or "),
                    false => String::new(),
                };
                let fix =
                    format!("{first}deploy {old} with `size: 0` first, or enlarge the reservation");
                let path = self.after.assembly.steps[step].path.clone();
                let refusal = Diagnostic::error("reservation-full", path, cause, fix);
                self.refusals.borrow_mut().push(refusal);
            }
        }
    }
}

/// The reservations in which a group goes or is replaced. Only their room matters to a comparison.
pub fn vacated_reservations<'a>(before: &'a Assembly, changes: &[Change]) -> BTreeSet<&'a str> {
    let goes = |step: &str| {
        let is_its = |change: &&Change| change.step == step && change.id == GROUP_RESOURCE;
        changes.iter().find(is_its).is_some_and(|change| change.action >= Effect::Replace)
    };
    reserved_groups(before).filter(|(step, ..)| goes(step)).map(|(.., id)| id).collect()
}

/// The groups, pools and charts that `other` lacks, each with its step, its name and its traits.
fn only_in<'a>(own: &'a Assembly, other: &Assembly) -> Vec<(&'a String, &'a Step, &'a str, Json)> {
    let alone = own.steps.iter().filter(|(name, _)| !other.steps.contains_key(*name));
    alone
        .filter_map(|(name, step)| traits(step).map(|(own, traits)| (name, step, own, traits)))
        .collect()
}

/// A part's name, and what makes it that part whatever it is called.
fn traits(step: &Step) -> Option<(&str, Json)> {
    match (&step.role, &step.action) {
        (StepRole::Nodes(name), Action::Stack(stack)) => {
            let resources = &stack.template["Resources"];
            let group = &resources[GROUP_RESOURCE];
            let types = [
                &group["Properties"]["InstanceTypes"],
                &group["Properties"]["MixedInstancesPolicy"]["LaunchTemplate"]["Overrides"],
                &resources["LaunchTemplate"]["Properties"]["LaunchTemplateData"]["InstanceType"],
            ];
            Some((name, json!([group["Type"], group["Properties"]["CapacityType"], types])))
        }
        (StepRole::Pool(name), Action::Manifests(manifests)) => {
            let pool = manifests.objects.iter().find(|object| object["kind"] == "NodePool")?;
            let nodes = &pool["spec"]["template"]["spec"];
            Some((name, json!([nodes["nodeClassRef"]["kind"], nodes["requirements"]])))
        }
        (StepRole::Chart | StepRole::DevicePlugin, Action::Chart(chart)) => {
            let source = match &chart.source {
                ChartSource::Remote { chart, repository, .. } => json!([chart, repository]),
                ChartSource::Folder { digest, .. } => json!(digest),
            };
            Some((&chart.release, json!([chart.namespace, source])))
        }
        _ => None,
    }
}
