//! Takes what drift found to be gone out of what is deployed, so that a plan adds it again.

use anyhow::Result;
use eksmith_constructs::assembly::{Action, GROUP_NAME_OUTPUT, GROUP_RESOURCE};
use eksmith_constructs::diff::{Contents, holds_data};

use super::deployed::{Deployed, Inside};
use super::remake::Remake;
use crate::clients::kube::object::Key;
use crate::clients::kube::seen;
use crate::ops::drift::{Finding, Subject};

impl Deployed {
    /// Takes what is gone out of the steps that are `selected`, so that a comparison adds it.
    pub(super) fn forget_missing(&mut self, selected: impl Fn(&str) -> bool) {
        let scopes = self.survey.scopes.iter();
        for (name, scope) in
            scopes.filter(|(name, _)| selected(name) && !self.has_lost_its_control_plane)
        {
            let (Some(remake), Some(step)) =
                (Remake::of(name, scope), self.assembly.steps.get_mut(name))
            else {
                continue;
            };
            if let Action::Stack(stack) = &mut step.action
                && let Some(resources) = stack.template["Resources"].as_object_mut()
            {
                resources.retain(|id, _| !remake.dropped.contains(id.as_str()));
            }
            if remake.dropped.contains(GROUP_RESOURCE)
                && let Some(held) = self.stacks.get_mut(name)
            {
                held.stack.outputs.remove(GROUP_NAME_OUTPUT);
            }
            self.observed
                .gone
                .extend(remake.dropped.iter().map(|id| (name.clone(), (*id).to_owned())));
        }
        for finding in
            self.survey.findings.iter().filter(|it| it.is_missing() && selected(&it.shown.step))
        {
            let key = match &finding.subject {
                Subject::Object(key) => key.clone(),
                Subject::Rendered(_, object) => Key::of(object),
                Subject::Resource | Subject::Release(_) => continue,
            };
            self.observed.gone_objects.insert((finding.shown.step.clone(), key));
        }
    }

    /// A release that is gone no longer says what it held, so its chart must.
    pub(super) async fn observe_lost_volumes(&mut self) -> Result<()> {
        let Inside::Read(steps) = &self.inside else { return Ok(()) };
        let is_a_lost_release =
            |it: &&Finding| it.is_missing() && matches!(it.subject, Subject::Release(_));
        for Finding { shown, .. } in self.survey.findings.iter().filter(is_a_lost_release) {
            let rendered = self.observed.releases.get(&shown.step).and_then(|it| it.after.as_ref());
            for key in rendered.into_iter().flatten().map(Key::of) {
                if holds_data(&key, Some(&Contents::Nothing))
                    && seen::find(&steps.kube, &key).await?.is_none()
                {
                    self.observed.gone_objects.insert((shown.step.clone(), key));
                }
            }
        }
        Ok(())
    }
}
