use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// A repair setting is outside what EKS takes.
    ///
    /// Each limit is a number or a share but not both, and no limit or wait is zero.
    ///
    /// ```yaml
    /// nodeGroups:
    ///   web: {repair: {maxParallel: 2, maxParallelPercentage: 10}}
    /// ```
    ///
    /// Give each limit once.
    ///
    /// ```yaml
    /// nodeGroups:
    ///   web: {repair: {maxParallel: 2}}
    /// ```
    Error "group-repair",
    check: check,
    example_fails_at: "nodeGroups.web.repair.maxParallelPercentage",
    fires: [
        "group.repair.maxUnhealthy: 0",
        "group.repair.maxUnhealthyPercentage: 101",
        "group.repair.overrides: [{condition: Ready, reason: Down, waitMinutes: 0, action: reboot}]"
            => "[0].waitMinutes",
    ],
    passes: ["group.repair: {maxUnhealthy: 1, maxParallelPercentage: 100}",],
};

fn check(subject: &Subject<'_>, found: &mut Findings<'_>) {
    for plan in &subject.plan.groups {
        let Some(repair) = plan.group.repair.on() else { continue };
        let path = plan.path.join("repair");
        for (key, count, share) in [
            ("maxUnhealthy", repair.max_unhealthy, repair.max_unhealthy_percentage),
            ("maxParallel", repair.max_parallel, repair.max_parallel_percentage),
        ] {
            found.bound(path.join(key), count, 1..=u32::MAX);
            let of_share = path.join(format!("{key}Percentage"));
            if count.is_some() && share.is_some() {
                found.add(of_share, format!("`{key}` says this too"), "keep only one of the two");
            } else {
                found.bound(of_share, share, 1..=100);
            }
        }
        for (index, fault) in repair.overrides.iter().enumerate() {
            let wait = path.join("overrides").index(index).join("waitMinutes");
            found.bound(wait, Some(fault.wait_minutes), 1..=u32::MAX);
        }
    }
}
