//! Sees that an approval counts only until a deploy has succeeded with it.
//!
//! CI does not write to the repository, so the cluster keeps the tokens of those that are spent.

use anyhow::{Context, Result};
use serde_json::{Value as Json, json};

use super::deployed::{Deployed, Inside};
use super::plan::Plan;
use crate::clients::kube::Kube;
use crate::failure::warn;
use crate::json::text;
use crate::source::approvals::Approval;

const LEDGER: &str = "/api/v1/namespaces/kube-system/configmaps/eksmith.approvals";

impl Deployed {
    /// Those of `approvals` that no deploy has spent.
    pub(super) async fn unspent(&self, mut approvals: Vec<Approval>) -> Result<Vec<Approval>> {
        match &self.inside {
            _ if approvals.is_empty() => {}
            Inside::NoCluster => {}
            Inside::Read(steps) => {
                let spent = spent(&steps.kube).await?;
                approvals.retain(|approval| !spent.contains(&approval.token));
            }
            Inside::OutOfReach => {
                warn("no approval counts, as only the Kubernetes API can tell which are spent");
                approvals.clear();
            }
        }
        Ok(approvals)
    }
}

impl Plan<'_> {
    /// Spends its approvals, the unused ones too, so that none waits for a later change.
    pub(super) async fn spend_approvals(&self) -> Result<()> {
        let approvals = &self.request.approvals;
        if approvals.is_empty() {
            return Ok(());
        }
        let write = async {
            let kube = self.session.kube().await?;
            let mut tokens = spent(kube).await?;
            tokens.extend(approvals.iter().map(|approval| approval.token.clone()));
            let ledger = json!({
                "apiVersion": "v1",
                "kind": "ConfigMap",
                "metadata": {"name": "eksmith.approvals", "namespace": "kube-system"},
                "data": {"spent": tokens.join("\n")},
            });
            kube.apply(LEDGER, &ledger).await
        };
        write.await.map(drop).context(eksmith::Error::new(
            "all is deployed, but the approvals could not be marked as spent",
            "delete the approvals file, or run this again",
        ))
    }
}

async fn spent(kube: &Kube) -> Result<Vec<String>> {
    let ledger: Json = kube.get(LEDGER).await?.unwrap_or_default();
    Ok(text(&ledger["data"]["spent"]).lines().map(str::to_owned).collect())
}
