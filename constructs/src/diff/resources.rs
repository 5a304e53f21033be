//! What happens to each CloudFormation resource, and so to the values that it yields.

use std::rc::Rc;

use super::properties::Differs;
use super::resolve::Resource;
use super::schema::Schema;
use super::value::{Reference, Value};
use super::{Change, Comparison, Effect, kinds};

impl<'a> Comparison<'a> {
    /// What happens to a resource, if anything. Each is worked out once, when first asked for.
    pub(super) fn fate(&self, step: &'a str, id: &'a str) -> Option<Rc<Change>> {
        if let Some(known) = self.fates.borrow().get(&(step, id)) {
            return known.clone();
        }
        // A cycle of references ends at this entry.
        self.fates.borrow_mut().insert((step, id), None);
        let (before, after) = (self.before.resource(step, id), self.after.resource(step, id));
        let fate = self.compare_resource(step, id, before.as_ref(), after.as_ref()).map(Rc::new);
        self.fates.borrow_mut().insert((step, id), fate.clone());
        fate
    }

    /// Whether a reference will give another value than it does now.
    pub(super) fn moves(&self, reference: &Reference<'a>) -> Differs {
        let Some(change) = self.fate(reference.step, reference.resource) else {
            return Differs::No;
        };
        let is_identity = reference.attribute.is_none_or(|attribute| {
            ["Arn", "ARN", "Id", "Name", "Url"].iter().any(|end| attribute.ends_with(end))
        });
        let follows_update = reference.attribute.is_some_and(|attribute| match attribute {
            "LatestVersionNumber" => makes_template_version(&change),
            echoed_property => change.touches(echoed_property),
        });
        match change.action {
            Effect::Add | Effect::Remove => Differs::Yes,
            Effect::Replace if is_identity => Differs::Yes,
            _ if follows_update => Differs::Yes,
            Effect::Replace | Effect::MayReplace => Differs::Maybe,
            Effect::Update => Differs::No,
        }
    }

    fn compare_resource(
        &self,
        step: &'a str,
        id: &'a str,
        before: Option<&Resource<'a>>,
        after: Option<&Resource<'a>>,
    ) -> Option<Change> {
        let kind = after.or(before)?.kind;
        let [old, new] = [before, after].map(|side| side.map_or(&Value::Absent, |r| &r.properties));
        let mut change =
            Change::new(step, id, kind, Effect::Update, self.templates().properties(old, new));
        match (before, after) {
            (Some(before), Some(after)) => {
                self.hold_manual_group(&mut change);
                self.find_replacement(&mut change, before, after);
                change
                    .properties
                    .extend(self.templates().properties(&before.policies, &after.policies));
                if change.properties.is_empty() && change.action == Effect::Update {
                    return None;
                }
                self.check_update(&change, before, after);
                self.check_store(&change, old, new);
            }
            (None, _) => change.action = Effect::Add,
            (_, None) => change.action = Effect::Remove,
        }
        if let Some(before) = before {
            self.weigh_resource(&mut change, before, after);
        } else if let Some(after) = after {
            self.weigh_addition(&mut change, after);
        }
        self.describe_nodes(&mut change);
        super::cluster::describe(&mut change, old, new);
        super::addons::describe(&mut change, old, new);
        super::access::describe(&mut change, old, new);
        Some(change)
    }

    fn find_replacement(&self, change: &mut Change, before: &Resource<'a>, after: &Resource<'a>) {
        if before.kind != after.kind {
            change.action = Effect::Replace;
            return;
        }
        if change.properties.is_empty() {
            return;
        }
        let Some(schema) = Schema::of(after.kind) else {
            // A custom resource, or a type newer than the table, decides for itself.
            change.action = Effect::MayReplace;
            return;
        };
        // An Auto Scaling group's conditional properties replace it only under this policy.
        let will_replace = after.policies.at("UpdatePolicy.AutoScalingReplacingUpdate.WillReplace");
        let stays = after.kind == kinds::AUTO_SCALING_GROUP && will_replace.is_absent();
        let certain = schema.create_only().map(|place| (place, Effect::Replace));
        let possible =
            schema.conditional().filter(|_| !stays).map(|place| (place, Effect::MayReplace));
        for (place, worst) in certain.chain(possible) {
            let effect =
                match self.templates().differs_at(&before.properties, &after.properties, &place) {
                    Differs::No => continue,
                    Differs::Maybe => Effect::MayReplace,
                    Differs::Yes => worst,
                };
            change.action = change.action.max(effect);
            for property in &mut change.properties {
                if property.overlaps(place.iter().copied()) {
                    property.action = property.action.max(effect);
                }
            }
        }
    }
}

/// Whether the change gives a launch template a new version.
pub(super) fn makes_template_version(change: &Change) -> bool {
    let versioned = ["LaunchTemplateData", "TagSpecifications", "VersionDescription"];
    change.kind == kinds::LAUNCH_TEMPLATE && versioned.iter().any(|key| change.touches(key))
}
