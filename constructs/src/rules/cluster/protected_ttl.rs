use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// A cluster has both a `ttl` and deletion protection.
    ///
    /// Protection wins, so `janitor` leaves it running past its time.
    ///
    /// ```yaml
    /// ttl: 24h
    /// controlPlane: {deletionProtection: true}
    /// ```
    ///
    /// Keep the one that is meant.
    ///
    /// ```yaml
    /// ttl: 24h
    /// ```
    Warning "protected-ttl",
    check: check,
    example_fails_at: "ttl",
    passes: [
        "ttl: Never, controlPlane.deletionProtection: true",
    ],
};

fn check(subject: &Subject<'_>, found: &mut Findings<'_>) {
    let cluster = &subject.assembly.cluster;
    if cluster.ttl_seconds.is_some() && cluster.deletion_protection {
        let fix = "remove `ttl` or `controlPlane.deletionProtection`";
        found.add("ttl".into(), "`janitor` never destroys a protected cluster", fix);
    }
}
