use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// A spot setting is outside what Auto Scaling takes.
    ///
    /// The on-demand base fits in the group, the share is a percentage, `pools` runs from 1 to 20,
    /// and the price is a number of dollars above 0.001.
    ///
    /// ```yaml
    /// nodeGroups:
    ///   web: {type: selfManaged, capacity: spot, spot: {maxPrice: $0.10}}
    /// ```
    ///
    /// Use a value in range.
    ///
    /// ```yaml
    /// nodeGroups:
    ///   web: {type: selfManaged, capacity: spot, spot: {maxPrice: "0.10"}}
    /// ```
    Error "spot-mix",
    check: check,
    example_fails_at: "nodeGroups.web.spot.maxPrice",
    fires: [
        "selfManaged.spot.onDemandPercentage: 101, selfManaged.capacity: spot",
        "selfManaged.spot.onDemandBase: 3, selfManaged.capacity: spot",
        "selfManaged: {capacity: spot, spot: {pools: 21, allocationStrategy: lowest-price}}"
            => ".spot.pools",
    ],
    passes: ["selfManaged: {capacity: spot, spot: {onDemandBase: 2, onDemandPercentage: 100}}",],
};

fn check(subject: &Subject<'_>, found: &mut Findings<'_>) {
    for plan in &subject.plan.groups {
        let Some(spot) = &plan.group.spot else { continue };
        let (path, max) = (plan.path.join("spot"), plan.group.size.max);
        if let Some(base) = spot.on_demand_base.filter(|base| *base > max) {
            let cause = format!("{base} on-demand instances do not fit in a group of {max}");
            found.add(path.join("onDemandBase"), cause, "lower it, or raise the group's `size`");
        }
        found.bound(path.join("onDemandPercentage"), Some(spot.on_demand_percentage), 0..=100);
        found.bound(path.join("pools"), spot.pools, 1..=20);
        let is_price = |text: &str| text.parse().is_ok_and(|it: f64| it.is_finite() && it >= 0.001);
        if let Some(price) = spot.max_price.as_deref().filter(|price| !is_price(price)) {
            let cause = format!("`{price}` is not a price that EC2 takes");
            found.add(path.join("maxPrice"), cause, "write dollars an hour, such as `0.25`");
        }
    }
}
