//! Judges the versions of a launch template that `--revert-drift` would delete.
//!
//! The report of drift shows the latest, so to revert is to give that one up. It shows neither the
//! others, nor who else launches from them.

use anyhow::Result;
use aws_sdk_autoscaling::types::AutoScalingGroup;
use eksmith_constructs::Diagnostic;

use super::plan::Plan;
use crate::clients::aws::During;
use crate::live::launch_template;
use crate::live::resources::Reading;
use crate::words::summary;

/// The versions that a revert deletes from one template.
pub(super) struct Doomed<'a> {
    step: &'a String,
    /// Its name for `--allow-delete`.
    name: String,
    template: &'a str,
    versions: Vec<String>,
}

impl Plan<'_> {
    pub(super) fn doomed_versions(&self) -> Vec<Doomed<'_>> {
        let shown = self.reverts().map(|it| &it.finding.shown);
        let doomed = shown.filter(|it| it.kind == launch_template::TYPE).filter_map(|shown| {
            let scope = self.deployed.survey.scopes.get(&shown.step)?;
            let Reading::Found(found) = scope.readings.get(&shown.id)? else { return None };
            let later = found.versions.data.range(scope.faithful_versions(&shown.id).last()? + 1..);
            Some(Doomed {
                step: &shown.step,
                name: format!("{}/{}", shown.step, shown.id),
                template: &found.identifier,
                versions: later.map(|(number, _)| number.to_string()).collect(),
            })
        });
        doomed.collect()
    }

    /// An error for each template that would lose more than the report shows, without consent.
    pub(super) async fn unseen_versions(&self) -> Result<Vec<Diagnostic>> {
        let mut doomed = self.doomed_versions();
        doomed.retain(|it| !self.request.allow_delete.iter().any(|name| it.is_named(name)));
        if doomed.is_empty() {
            return Ok(Vec::new());
        }
        let call = self.session.aws.autoscaling.describe_auto_scaling_groups();
        let groups = call.into_paginator().items().send().try_collect().await;
        let groups: Vec<_> = groups.during("autoscaling:DescribeAutoScalingGroups")?;
        let refusals = doomed.iter().filter_map(|it| {
            let own = &self.deployed.survey.scopes.get(it.step)?.listed;
            let users = groups.iter().filter(|group| it.is_used_by(group));
            let mut users = users.filter_map(AutoScalingGroup::auto_scaling_group_name);
            let why = match users.find(|name| own.values().all(|it| it.physical_id != *name)) {
                Some(group) => format!("the Auto Scaling group {group} launches from one"),
                None if it.versions.len() > 1 => "the report shows only the last".to_owned(),
                None => return None,
            };
            let Doomed { name, versions, .. } = it;
            Some(Diagnostic::error(
                "needs-consent",
                self.wanted.steps.get(it.step)?.path.clone(),
                format!(
                    "reverting {name} deletes the versions that were added by hand ({}), and {why}",
                    summary(versions)
                ),
                format!("copy what you need to another template, and add `--allow-delete {name}`"),
            ))
        });
        Ok(refusals.collect())
    }
}

impl Doomed<'_> {
    pub(super) fn is_named(&self, name: &str) -> bool {
        name == self.name || name == self.step
    }

    fn is_used_by(&self, group: &AutoScalingGroup) -> bool {
        let mixed = group.mixed_instances_policy().and_then(|it| it.launch_template());
        let overrides = mixed.into_iter().flat_map(|it| it.overrides());
        (group.launch_template().into_iter())
            .chain(mixed.and_then(|it| it.launch_template_specification()))
            .chain(overrides.filter_map(|it| it.launch_template_specification()))
            .filter(|it| it.launch_template_id() == Some(self.template))
            .any(|it| self.versions.iter().any(|version| it.version() == Some(version)))
    }
}
