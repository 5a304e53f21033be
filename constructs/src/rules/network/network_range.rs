use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// `network.cidr` cannot be the range of a new VPC.
    ///
    /// A VPC is a /16 at most, and must be a /23 at least to be split into subnets. It cannot use the
    /// loopback, link-local or multicast addresses.
    ///
    /// ```yaml
    /// network: {cidr: 10.0.0.0/8}
    /// ```
    ///
    /// Give a range of that size, from its first address.
    ///
    /// ```yaml
    /// network: {cidr: 10.0.0.0/16}
    /// ```
    Fatal "network-range",
    check: check,
    example_fails_at: "network.cidr",
    fires: [
        "network.cidr: 10.0.0.0/24",
        "network.cidr: 10.0.1.0/16",
        "network.cidr: 169.254.0.0/16",
    ],
    passes: [
        "network.cidr: 100.64.0.0/23",
    ],
};

/// Planning the network has refused every range that it cannot split.
fn check(subject: &Subject<'_>, found: &mut Findings<'_>) {
    let network = &subject.plan.network;
    if let (None, [range]) = (&network.existing, network.ranges.as_slice())
        && let [0 | 127 | 224..=239, ..] | [169, 254, ..] = range.network().octets()
    {
        let cause = format!("`{range}` is reserved, and no VPC may use it");
        found.add("network.cidr".into(), cause, "use a private range, such as `10.0.0.0/16`");
    }
}
