use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// An interface cannot have this number of ENA queues.
    ///
    /// It is a power of two, up to a limit that each instance type sets.
    ///
    /// ```yaml
    /// nodeGroups:
    ///   cache: {instanceTypes: [c6in.32xlarge], launchTemplate: {enaQueues: 64}}
    /// ```
    ///
    /// Use a power of two within that limit.
    ///
    /// ```yaml
    /// nodeGroups:
    ///   cache: {instanceTypes: [c6in.32xlarge], launchTemplate: {enaQueues: 32}}
    /// ```
    Error "ena-queues",
    check: check,
    example_fails_at: "nodeGroups.cache.launchTemplate.enaQueues",
    fires: ["group.launchTemplate.enaQueues: 12, group.instanceTypes: [c6in.32xlarge]",],
    passes: ["group.launchTemplate.enaQueues: 2, group.instanceTypes: [m6i.large]",],
};

fn check(subject: &Subject<'_>, found: &mut Findings<'_>) {
    for nodes in subject.nodes() {
        let Some(queues) = nodes.template.ena_queues else { continue };
        let limits = nodes.machines().filter_map(|(name, machine)| {
            Some((machine.cards.first()?.ena_queues_per_interface, name))
        });
        let path = nodes.setting("enaQueues");
        if let Some((most, name)) = limits.min().filter(|(most, _)| queues > *most) {
            let cause = format!("an interface of {name} takes {most} queues, not {queues}");
            found.add(path, cause, format!("use {most} or fewer"));
        } else if !queues.is_power_of_two() {
            found.add(path, format!("{queues} is not a power of two"), "use 1, 2, 4, 8 and so on");
        }
    }
}
