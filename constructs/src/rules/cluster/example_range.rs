use std::net::Ipv4Addr;

use ipnet::Ipv4Net;

use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// A range of the public endpoint is one that no caller on the internet has.
    ///
    /// It is reserved for documentation, for loopback or for carriers. EKS is reported to refuse
    /// these when it makes the cluster.
    ///
    /// ```yaml
    /// controlPlane:
    ///   endpoint: {publicCidrs: [203.0.113.0/24]}
    /// ```
    ///
    /// Give the public addresses that you call from.
    ///
    /// ```yaml
    /// controlPlane:
    ///   endpoint: {publicCidrs: [1.2.3.0/24]}
    /// ```
    Warning "example-range",
    check: check,
    example_fails_at: "controlPlane.endpoint.publicCidrs[0]",
    fires: ["controlPlane.endpoint.publicCidrs: [100.64.0.0/10]" => "[0]",],
    passes: ["controlPlane.endpoint.publicCidrs: [100.0.0.0/8]",],
};

const CARRIERS: Ipv4Net = Ipv4Net::new_assert(Ipv4Addr::new(100, 64, 0, 0), 10);

fn check(subject: &Subject<'_>, found: &mut Findings<'_>) {
    let is_reserved = |address: Ipv4Addr| {
        address.is_documentation() || address.is_loopback() || CARRIERS.contains(&address)
    };
    for (index, range) in subject.cluster.control_plane.endpoint.public_cidrs.iter().enumerate() {
        if range
            .parse()
            .is_ok_and(|it: Ipv4Net| is_reserved(it.network()) && is_reserved(it.broadcast()))
        {
            let path = Path::from("controlPlane.endpoint.publicCidrs").index(index);
            let fix = "give the public addresses that you call from";
            found.add(path, format!("`{range}` is reserved, and not on the internet"), fix);
        }
    }
}
