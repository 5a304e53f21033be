use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// A setting does nothing on any of the instance types.
    ///
    /// `instanceStore` needs local disks, and `cpuCredits` a burstable type.
    ///
    /// ```yaml
    /// nodeGroups:
    ///   web: {instanceTypes: [m6i.large], launchTemplate: {instanceStore: raid0}}
    /// ```
    ///
    /// Remove it, or name types that it applies to.
    ///
    /// ```yaml
    /// nodeGroups:
    ///   web: {instanceTypes: [m6id.large], launchTemplate: {instanceStore: raid0}}
    /// ```
    Warning "idle-feature",
    check: check,
    example_fails_at: "nodeGroups.web.launchTemplate.instanceStore",
    fires: ["group.launchTemplate.cpuCredits: unlimited, group.instanceTypes: [trn1.2xlarge]",],
    passes: [
        "group.launchTemplate.cpuCredits: unlimited, group.instanceTypes: [t3.large]",
        "pool.launchTemplate.instanceStore: raid0",
    ],
};

fn check(subject: &Subject<'_>, found: &mut Findings<'_>) {
    for nodes in subject.nodes() {
        let known = nodes.machines().count();
        if known == 0 || known < nodes.launch.machines.len() {
            continue;
        }
        let it = nodes.template;
        let is_burstable =
            |name: &str| name.split(|c: char| c.is_ascii_digit()).next() == Some("t");
        let has_disks = nodes.machines().any(|(_, machine)| machine.instance_store);
        let bursts = nodes.machines().any(|(name, _)| is_burstable(name));
        for (key, is_idle, what) in [
            ("instanceStore", it.instance_store.is_some() && !has_disks, "local disks"),
            ("cpuCredits", it.cpu_credits.is_some() && !bursts, "CPU credits"),
        ] {
            if is_idle {
                let cause =
                    format!("there are no {what} on {}", text::list(nodes.launch.type_names()));
                found.add(nodes.setting(key), cause, "remove it, or change `instanceTypes`");
            }
        }
    }
}
