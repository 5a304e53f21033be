//! What the command line asks of a deploy.

use eksmith_constructs::assembly::{Assembly, Step};

use crate::source::approvals::Approval;

#[derive(Clone, Debug, Default)]
pub struct Request {
    /// The steps to run; all of them if empty.
    pub only: Vec<String>,
    pub allow_delete: Vec<String>,
    /// A plan keeps those that it may spend, and adds to `allow_delete` what they grant.
    pub approvals: Vec<Approval>,
    /// Whether the version changes in spite of what EKS's insights say.
    pub ignore_insights: bool,
    pub ignore_quotas: bool,
    pub revert_drift: bool,
}

impl Request {
    pub fn includes(&self, step: &str) -> bool {
        self.only.is_empty() || self.only.iter().any(|only| only == step)
    }

    /// The same, with each group's name as its step, and with the steps that finish those named.
    pub(super) fn among(mut self, assemblies: [&Assembly; 2]) -> Self {
        let steps = || assemblies.iter().flat_map(|assembly| &assembly.steps);
        for name in self.only.iter_mut().filter(|name| steps().all(|(step, _)| step != *name)) {
            if let Some((step, _)) =
                steps().find(|(_, it)| it.is_of_group(name) && it.finishes.is_none())
            {
                name.clone_from(step);
            }
        }
        let finishes =
            |step: &Step| step.finishes.as_ref().is_some_and(|it| self.only.contains(it));
        let followers: Vec<_> =
            steps().filter(|(_, it)| finishes(it)).map(|it| it.0.clone()).collect();
        self.only.extend(followers);
        self
    }
}
