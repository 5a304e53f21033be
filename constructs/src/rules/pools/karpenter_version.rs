use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// Karpenter's version does not support the cluster's.
    ///
    /// Each Kubernetes version has an oldest Karpenter that runs on it, and eksmith writes the
    /// objects of Karpenter 1.
    ///
    /// ```yaml
    /// karpenter: {version: 1.9.0, runOn: fargate}
    /// ```
    ///
    /// Upgrade Karpenter before the control plane.
    ///
    /// ```yaml
    /// karpenter: {version: 1.14.1, runOn: fargate}
    /// ```
    Error "karpenter-version",
    check: check,
    example_fails_at: "karpenter.version",
    fires: [
        "karpenter.version: latest, pool: {}",
        "karpenter.version: '1.14', pool: {}",
        "karpenter.version: 0.37.0, pool: {}",
    ],
    passes: [
        "karpenter.version: v1.13.0-rc.1, pool: {}",
        "karpenter.version: 1.9.0, version: '1.35', pool: {}",
    ],
};

/// Kubernetes minor versions, the newest first, each with the oldest Karpenter 1 minor for it.
const OLDEST: [(u32, u32); 6] = [(36, 13), (35, 9), (34, 6), (33, 5), (32, 2), (0, 0)];

fn check(subject: &Subject<'_>, found: &mut Findings<'_>) {
    let Some(karpenter) = subject.cluster.karpenter.on() else { return };
    let (typed, kubernetes) = (&karpenter.version, &subject.cluster.version);
    let minor = text::minor(kubernetes).unwrap_or_default();
    let oldest = OLDEST.iter().find(|(since, _)| minor >= *since).map_or(0, |(_, oldest)| *oldest);
    let (cause, fix) = match subject.karpenter_release() {
        None => (
            format!("`{typed}` is not a version"),
            "write all three numbers, as in `1.14.1`".into(),
        ),
        Some(release) if release < (1, oldest) => (
            format!("Karpenter {typed} is too old for Kubernetes {kubernetes}"),
            format!("use 1.{oldest}.0 or newer"),
        ),
        Some(_) => return,
    };
    found.add(Path::from("karpenter.version"), cause, fix);
}
