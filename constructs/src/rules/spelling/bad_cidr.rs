use ipnet::{IpNet, Ipv4Net};

use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// A value is not a range of addresses.
    ///
    /// ```yaml
    /// controlPlane:
    ///   endpoint: {publicCidrs: [1.2.3.7]}
    /// ```
    ///
    /// Give the length of its prefix, even for a single address.
    ///
    /// ```yaml
    /// controlPlane:
    ///   endpoint: {publicCidrs: [1.2.3.7/32]}
    /// ```
    Error "bad-cidr",
    check: check,
    example_fails_at: "controlPlane.endpoint.publicCidrs[0]",
    fires: [
        "controlPlane.endpoint.privateCidrs: [10.0.0.0/33]" => "[0]",
        "controlPlane.serviceCidr: 'fd00::/108'",
        "group.launchTemplate.ssh.cidrs: [office], group.launchTemplate.keyName: a" => "[0]",
        "vpc.cidr: '10.0.0.0'",
    ],
    passes: [
        "controlPlane.endpoint.privateCidrs: ['2001:db8::/32']",
    ],
};

fn check(subject: &Subject<'_>, found: &mut Findings<'_>) {
    let (cluster, endpoint) = (subject.cluster, &subject.cluster.control_plane.endpoint);
    let ssh = subject.nodes().filter_map(|nodes| {
        nodes.template.ssh.as_ref().map(|ssh| (nodes.setting("ssh.cidrs"), &ssh.cidrs))
    });
    let lists = [
        (Path::from("controlPlane.endpoint.publicCidrs"), &endpoint.public_cidrs),
        (Path::from("controlPlane.endpoint.privateCidrs"), &endpoint.private_cidrs),
    ];
    for (path, ranges) in lists.into_iter().chain(ssh) {
        for (index, range) in ranges.iter().enumerate() {
            if range.parse::<IpNet>().is_err() {
                let fix = "write it as in `1.2.3.0/24`, or with `/32` for one address";
                found.add(path.index(index), format!("`{range}` is not a range of addresses"), fix);
            }
        }
    }

    let vpc = cluster.network.existing.as_ref().and_then(|vpc| vpc.cidr.as_ref());
    let services = cluster.control_plane.service_cidr.as_ref();
    for (path, range) in [("network.existing.cidr", vpc), ("controlPlane.serviceCidr", services)] {
        if let Some(range) = range.filter(|range| range.parse::<Ipv4Net>().is_err()) {
            let cause = format!("`{range}` is not an IPv4 range");
            found.add(path.into(), cause, "write it as in `10.100.0.0/16`");
        }
    }
}
