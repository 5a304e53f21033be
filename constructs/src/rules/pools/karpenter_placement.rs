use crate::compute::Compute;
use crate::rules::prelude::*;
use crate::{Identity, ManagedBy, RunOn};

pub(super) const RULE: Rule = rule! {
    /// Karpenter's controller has nowhere to run, or no way to get its role there.
    ///
    /// It cannot run on the nodes that it launches, so it needs a Linux group with a node, Auto
    /// Mode or Fargate. On Fargate there is no Pod Identity.
    ///
    /// ```yaml
    /// karpenter: {version: 1.14.1}
    /// ```
    ///
    /// Add a small group, or run it on Fargate.
    ///
    /// ```yaml
    /// karpenter: {version: 1.14.1, runOn: fargate}
    /// ```
    Error "karpenter-placement",
    check: check,
    example_fails_at: "karpenter.runOn",
    fires: [
        "karpenter.runOn: nodes, pool: {}, group.size: {min: 0, max: 3}",
        "karpenter.identity: podIdentity, pool: {}",
    ],
    passes: [
        "karpenter.version: 1.14.1, group.size: 1",
        "karpenter.version: 1.14.1, autoMode: true",
        "karpenter: {version: 1.14.1, managedBy: external}",
    ],
};

fn check(subject: &Subject<'_>, found: &mut Findings<'_>) {
    let Some(karpenter) = subject.cluster.karpenter.on() else { return };
    let has_irsa = karpenter.own_identity() == Identity::Irsa;
    if karpenter.run_on == RunOn::Fargate {
        if !has_irsa {
            let cause = "Pod Identity does not work on Fargate";
            found.add(Path::from("karpenter.identity"), cause, "use `irsa`, or leave it out");
        }
        return;
    }
    let mut profiles = subject.plan.fargate_profiles.iter();
    let can_run = match Compute::best(subject.cluster, subject.plan) {
        None | Some(Compute::Fargate) => {
            has_irsa && profiles.any(|profile| profile.takes_all_of(karpenter.own_namespace()))
        }
        Some(_) => true,
    };
    if !can_run && karpenter.managed_by == ManagedBy::Eksmith {
        found.add(
            Path::from("karpenter.runOn"),
            "no Linux node is there for Karpenter to run on before it has launched any",
            "add a node group of at least one node, or set `runOn: fargate`",
        );
    }
}
