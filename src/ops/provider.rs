//! Leaves another tool's cluster the IAM OIDC provider that eksmith made, if its owner may use it.
//!
//! An issuer has one provider, so the owner's roles may have come to trust eksmith's.

use anyhow::Result;

use super::stack::Stacks;
use crate::clients::kube::Kube;
use crate::clients::kube::seen::list_all;
use crate::engine::progress::Task;

pub const TYPE: &str = "AWS::IAM::OIDCProvider";
/// The annotation that gives a service account its role by IRSA.
const ROLE_KEY: &str = "eks.amazonaws.com/role-arn";

/// Has the stack `id` retain its provider if that may be in use, and then says why. eksmith's own
/// service accounts must be gone by now.
pub async fn spare(
    stacks: &Stacks,
    id: &str,
    kube: Result<Option<&Kube>>,
    task: &Task,
) -> Result<Option<String>> {
    let user = async {
        let Some(kube) = kube? else { return Ok(None) };
        let accounts = list_all(kube, "", "ServiceAccount", "").await?.into_iter();
        let mut users =
            accounts.filter(|it| it.live["metadata"]["annotations"][ROLE_KEY].is_string());
        anyhow::Ok(users.next().map(|it| it.key))
    };
    let why = match user.await {
        Ok(None) => return Ok(None),
        Ok(Some(account)) => format!("the {account} has a role that may trust it"),
        Err(error) => format!("the owner may use it, and eksmith cannot tell: {error:#}"),
    };
    stacks.guard(id, TYPE, task).await?;
    Ok(Some(format!("the cluster's IAM OIDC provider: {why}")))
}
