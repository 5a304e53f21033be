//! What a destroy does differently in another tool's cluster, which goes on running.

use anyhow::Result;
use eksmith_constructs::assembly::StepRole;

use super::Destruction;
use super::survey::Part;
use crate::clients::aws::stacks::is_spent;
use crate::clients::kube::Denied;
use crate::engine::progress::Task;
use crate::engine::timings::Outcome;
use crate::failure::refusal;
use crate::ops::nodes::Nodes;
use crate::ops::session::Session;
use crate::ops::{inside, provider};

impl Destruction<'_> {
    /// Nothing in the cluster would go with it, so no stack goes until this has worked.
    pub(super) async fn withdraw(&self, task: &Task) -> Result<Outcome> {
        let is_last = self.survey.parts.values().all(|it| it.live.role == StepRole::ControlPlane);
        let kept = match self.survey.kube().await {
            Ok(Some(kube)) => {
                inside::withdraw(kube, self.allowed, self.limit, &|it| task.status(it)).await?
            }
            Ok(None) => return Ok(Outcome::Unchanged),
            // An earlier run may have deleted the very entry that let the caller in.
            Err(error) if is_last && error.is::<Denied>() => {
                vec![format!("any manifest or chart of eksmith's, as {error}")]
            }
            Err(error) => {
                let fix = "run `destroy` where the cluster lets you in, so that no pool or chart is stranded";
                return Err(refusal(format!("{error:#}"), fix));
            }
        };
        self.keep(&kept);
        Ok(Outcome::Deleted)
    }

    pub(super) async fn spare_provider(&self, part: &Part, task: &Task) -> Result<()> {
        if self.survey.host.is_some() && part.live.holds(provider::TYPE) {
            let (id, kube) = (&part.live.described.id, self.survey.kube().await);
            self.keep(provider::spare(self.stacks, id, kube, task).await?.as_slice());
        }
        Ok(())
    }

    /// The owner's pods may run on a self-managed group. EKS drains a managed one itself.
    pub(super) async fn drain(&self, part: &Part, task: &Task) -> Result<()> {
        let stack = &part.live.described;
        let group = part.record.group.as_ref().filter(|it| !it.managed && !is_spent(&stack.status));
        let (Some(group), Some(_)) = (group, &self.survey.host) else { return Ok(()) };
        let session = Session::new(self.survey.aws.clone(), &self.survey.name, self.limit);
        match Nodes::of(&session, group, stack) {
            Ok(nodes) => nodes.drain_all(task).await,
            Err(_) => Ok(()),
        }
    }
}
