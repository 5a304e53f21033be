use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// A pool with `replicas` has a setting of a pool that follows its pods.
    ///
    /// A static pool has exactly that many nodes. Its CRD refuses a weight and any limit but
    /// `nodes`, and placeholder pods would hold nothing up.
    ///
    /// ```yaml
    /// karpenter: {version: 1.14.1, runOn: fargate}
    /// nodePools:
    ///   web: {replicas: 3, limits: {cpu: 100}}
    /// ```
    ///
    /// Remove the setting, or use `minNodes` for a floor under a pool that can grow.
    ///
    /// ```yaml
    /// karpenter: {version: 1.14.1, runOn: fargate}
    /// nodePools:
    ///   web: {minNodes: 3, limits: {cpu: 100}}
    /// ```
    Error "static-pool",
    check: check,
    example_fails_at: "nodePools.web.limits.cpu",
    fires: ["pool.weight: 10, pool.replicas: 2", "autoPool.minNodes: 1, autoPool.replicas: 2",],
    passes: ["pool: {replicas: 2, limits: {nodes: 3}}",],
};

fn check(subject: &Subject<'_>, found: &mut Findings<'_>) {
    let (cause, fix) =
        ("a pool with `replicas` cannot have this", "remove it, or remove `replicas`");
    for plan in subject.plan.pools.iter().filter(|plan| plan.pool.replicas.is_some()) {
        let pool = &plan.pool;
        let dynamic = [("weight", pool.weight.is_some()), ("minNodes", pool.min_nodes > 0)];
        found.reject_given(&plan.path, &dynamic, cause, fix);
        for resource in pool.limits.keys().filter(|resource| *resource != "nodes") {
            found.reject(plan.path.join("limits").key(resource), cause, fix);
        }
    }
}
