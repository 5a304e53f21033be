//! What is checked before the control plane changes its version, in either direction.

use anyhow::Result;
use aws_sdk_eks::types::Category;
use eksmith_constructs::assembly::StepRole;
use eksmith_constructs::version::minor;

use super::deployed::Inside;
use super::plan::Plan;
use super::rollback::Rollback;
use super::{insights, skew};
use crate::clients::kube::nodes;
use crate::live::CLUSTER_TYPE;

impl Plan<'_> {
    /// Refuses a version that EKS would, or that would break what runs. It only reads.
    pub(super) async fn check_version(&self) -> Result<Option<Rollback>> {
        let (from, to) = (&self.deployed.assembly.cluster.version, &self.wanted.cluster.version);
        if from == to || !self.selected().any(|(_, step)| step.role == StepRole::ControlPlane) {
            return Ok(None);
        }
        let nodes = match &self.deployed.inside {
            Inside::Read(steps) => nodes::list(&steps.kube).await?,
            _ => Vec::new(),
        };
        if minor(to) < minor(from) {
            return self.check_rollback(&nodes).await;
        }
        skew::check(&nodes, from, to)?;
        // An upgrade that is under way is only joined.
        if !self.was_sent_its_version() {
            let overridden = self.request.ignore_insights;
            insights::check(self.session, Category::UpgradeReadiness, to, overridden).await?;
        }
        Ok(None)
    }

    /// Whether the control plane's stack already holds the wanted version.
    pub(super) fn was_sent_its_version(&self) -> bool {
        let stack = self.deployed.control_plane().into_iter();
        let mut clusters = stack.flat_map(|held| held.revision.resources_of(CLUSTER_TYPE));
        clusters.any(|(_, it)| it["Properties"]["Version"] == *self.wanted.cluster.version)
    }
}
