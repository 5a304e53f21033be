use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// A group's update settings could never replace a node.
    ///
    /// At least one node goes at a time, given as a number or as a share but not as both. EKS takes
    /// up to 100, and no more than the group holds. Every drain has a time limit.
    ///
    /// ```yaml
    /// nodeGroups:
    ///   web: {update: {maxUnavailable: 0}}
    /// ```
    ///
    /// To keep every node serving, use `surge`, which is the default: it adds nodes first.
    ///
    /// ```yaml
    /// nodeGroups:
    ///   web: {update: {strategy: surge, maxUnavailable: 1}}
    /// ```
    Error "group-update",
    check: check,
    example_fails_at: "nodeGroups.web.update.maxUnavailable",
    fires: [
        "group.update.maxUnavailable: 3",
        "group.update.maxUnavailablePercentage: 101",
        "group.update.maxUnavailablePercentage: 10, group.update.maxUnavailable: 1",
        "selfManaged.update.drainTimeout: Never",
    ],
    passes: ["group.update.maxUnavailable: 2", "selfManaged.update.maxUnavailable: 200",],
};

fn check(subject: &Subject<'_>, found: &mut Findings<'_>) {
    for plan in &subject.plan.groups {
        let (group, update, path) = (&plan.group, &plan.group.update, plan.path.join("update"));
        let (count, share) = (update.max_unavailable, update.max_unavailable_percentage);
        let size = group.size.max.max(1);
        if group.is_managed() && count.is_some_and(|count| count > size) {
            let cause = format!("this is more nodes than the group's most, {size}");
            found.add(path.join("maxUnavailable"), cause, "lower it, or raise the group's `size`");
        } else {
            let most = if group.is_managed() { 100 } else { u32::MAX };
            found.bound(path.join("maxUnavailable"), count, 1..=most);
        }
        if count.is_some() && share.is_some() {
            let cause = "`maxUnavailable` says this too";
            found.add(path.join("maxUnavailablePercentage"), cause, "keep only one of the two");
        } else {
            found.bound(path.join("maxUnavailablePercentage"), share, 1..=100);
        }
        if update.drain_timeout.as_ref().is_some_and(|limit| limit.as_seconds().is_none()) {
            let cause = "a drain must have a time limit";
            found.add(path.join("drainTimeout"), cause, "give a length of time, such as `2h`");
        }
    }
}
