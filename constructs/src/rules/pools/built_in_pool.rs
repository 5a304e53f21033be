use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// A pool has the name of one that Auto Mode brings, or a built-in pool is listed twice.
    ///
    /// EKS owns `general-purpose` and `system` while they are on, and undoes changes to them.
    ///
    /// ```yaml
    /// autoMode: true
    /// nodePools:
    ///   system: {}
    /// ```
    ///
    /// Use another name, or turn that built-in pool off.
    ///
    /// ```yaml
    /// autoMode: {builtInPools: [general-purpose]}
    /// nodePools:
    ///   system: {}
    /// ```
    Error "built-in-pool",
    check: check,
    example_fails_at: "nodePools.system",
    fires: ["autoMode.builtInPools: [system, system]" => "[1]",],
    passes: ["autoMode: true, nodeGroups.system: {}",],
};

fn check(subject: &Subject<'_>, found: &mut Findings<'_>) {
    let Some(built_in) = subject.cluster.auto_mode.on().map(|auto| auto.pools()) else { return };
    for (index, pool) in text::repeats(built_in, |pool| *pool) {
        let path = Path::from("autoMode.builtInPools").index(index);
        found.add(path, format!("`{pool}` is listed twice"), "remove one of them");
    }
    for plan in &subject.plan.pools {
        if built_in.iter().any(|pool| pool.as_str() == plan.pool.name) {
            found.add(
                plan.path.clone(),
                format!("Auto Mode brings its own pool called `{}`", plan.pool.name),
                "use another name, or leave that one out of `autoMode.builtInPools`",
            );
        }
    }
}
