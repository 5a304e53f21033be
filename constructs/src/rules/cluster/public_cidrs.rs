use ipnet::IpNet;

use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// A range cannot limit the public endpoint.
    ///
    /// Calls reach that endpoint from public addresses, so EKS refuses a private range. Only an IPv6
    /// cluster's endpoint has an IPv6 address. There are 40 ranges at most.
    ///
    /// ```yaml
    /// controlPlane:
    ///   endpoint: {publicCidrs: [10.0.0.0/8]}
    /// ```
    ///
    /// List a private range under `privateCidrs`.
    ///
    /// ```yaml
    /// controlPlane:
    ///   endpoint: {privateCidrs: [10.0.0.0/8]}
    /// ```
    Error "public-cidrs",
    check: check,
    example_fails_at: "controlPlane.endpoint.publicCidrs[0]",
    fires: [
        "controlPlane.endpoint.publicCidrs: ['2001:db8::/32']" => "[0]",
    ],
    passes: [
        "controlPlane.endpoint.publicCidrs: [0.0.0.0/0, 172.32.0.0/16]",
        "controlPlane.endpoint.publicCidrs: ['2001:db8::/32'], network.ipFamily: ipv6",
    ],
};

const MOST: usize = 40;

fn check(subject: &Subject<'_>, found: &mut Findings<'_>) {
    let ranges = &subject.cluster.control_plane.endpoint.public_cidrs;
    if ranges.len() > MOST {
        let cause = format!("EKS takes {MOST} ranges at most, not {}", ranges.len());
        found.add("controlPlane.endpoint.publicCidrs".into(), cause, "merge some of them");
    }
    for (index, range) in ranges.iter().enumerate() {
        let (cause, fix) = match range.parse() {
            Ok(IpNet::V4(it)) if it.network().is_private() && it.broadcast().is_private() => {
                ("is private", "list it under `privateCidrs`, or give its public addresses")
            }
            Ok(IpNet::V6(_)) if !subject.is_ipv6() => {
                ("is IPv6, and this cluster's endpoint is not", "remove it")
            }
            _ => continue,
        };
        let path = Path::from("controlPlane.endpoint.publicCidrs").index(index);
        found.add(path, format!("`{range}` {cause}"), fix);
    }
}
