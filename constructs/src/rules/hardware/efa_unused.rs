use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// Some instance types get fewer EFAs than they take.
    ///
    /// Types that are launched together share one layout, which is that of the one with the fewest.
    ///
    /// ```yaml
    /// nodeGroups:
    ///   gpu: {instanceTypes: [p5.48xlarge, p5en.48xlarge], launchTemplate: {efa: true}}
    /// ```
    ///
    /// Use a group for each type, or state the `count`.
    ///
    /// ```yaml
    /// nodeGroups:
    ///   gpu: {instanceTypes: [p5.48xlarge, p5e.48xlarge], launchTemplate: {efa: true}}
    /// ```
    Warning "efa-unused",
    check: check,
    example_fails_at: "nodeGroups.gpu.launchTemplate.efa",
    passes: ["group: {instanceTypes: [p5.48xlarge, p5en.48xlarge], launchTemplate: {efa: {count: 16}}}",],
};

fn check(subject: &Subject<'_>, found: &mut Findings<'_>) {
    for nodes in subject.nodes() {
        if nodes.template.efa.on().is_some_and(|efa| efa.count.is_none())
            && nodes.pool.is_none_or(|plan| !plan.fixed_interfaces().is_empty())
            && let Some(fewest) = nodes.machines().map(|(_, machine)| machine.efas).min()
            && let Some(types) = nodes.types_where(|machine| machine.efas > fewest)
        {
            found.add(
                nodes.setting("efa"),
                format!("one layout serves every type, which holds {types} to {fewest} EFAs"),
                format!("keep these types apart, or set `count: {fewest}`"),
            );
        }
    }
}
