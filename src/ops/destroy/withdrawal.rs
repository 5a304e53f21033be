//! What a destroy does differently in another tool's cluster, which goes on running.

use anyhow::Result;
use eksmith_constructs::assembly::StepRole;

use super::Destruction;
use super::survey::Part;
use crate::clients::aws::stacks::is_spent;
use crate::clients::kube::Denied;
use crate::clients::kube::seen::list_all;
use crate::engine::progress::Task;
use crate::engine::timings::Outcome;
use crate::failure::refusal;
use crate::ops::inside;
use crate::ops::nodes::Nodes;
use crate::ops::session::Session;

const OIDC_PROVIDER: &str = "AWS::IAM::OIDCProvider";
/// The annotation that gives a service account its role by IRSA.
const ROLE_KEY: &str = "eks.amazonaws.com/role-arn";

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

    /// An issuer has one provider, so the owner's roles may have come to trust the one that eksmith
    /// made. eksmith's own service accounts are gone by now.
    pub(super) async fn spare_provider(&self, part: &Part, task: &Task) -> Result<()> {
        if self.survey.host.is_none() || !part.live.holds(OIDC_PROVIDER) {
            return Ok(());
        }
        let user = async {
            let Some(kube) = self.survey.kube().await? else { return Ok(None) };
            let accounts = list_all(kube, "", "ServiceAccount", "").await?.into_iter();
            let mut users =
                accounts.filter(|it| it.live["metadata"]["annotations"][ROLE_KEY].is_string());
            anyhow::Ok(users.next().map(|it| it.key))
        };
        let why = match user.await {
            Ok(None) => return Ok(()),
            Ok(Some(account)) => format!("the {account} has a role that may trust it"),
            Err(error) => format!("the owner may use it, and eksmith cannot tell: {error:#}"),
        };
        self.stacks.guard(&part.live.described.id, OIDC_PROVIDER, task).await?;
        self.keep(&[format!("the cluster's IAM OIDC provider: {why}")]);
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
