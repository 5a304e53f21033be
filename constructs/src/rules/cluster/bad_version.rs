use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// `version` is not a Kubernetes minor version.
    ///
    /// EKS chooses the patch release. Any minor newer than those that eksmith knows is taken.
    ///
    /// ```yaml
    /// version: 1.36.2
    /// ```
    ///
    /// Give the first two numbers.
    ///
    /// ```yaml
    /// version: "1.36"
    /// ```
    Error "bad-version",
    check: check,
    example_fails_at: "version",
    fires: [
        "version: latest",
        "version: v1.36",
    ],
    passes: [
        "version: '1.99'",
    ],
};

fn check(subject: &Subject<'_>, found: &mut Findings<'_>) {
    let version = &subject.cluster.version;
    if text::minor(version).is_none() {
        let cause = format!("`{version}` is not a Kubernetes minor version");
        found.add("version".into(), cause, "write it as in `\"1.36\"`");
    }
}
