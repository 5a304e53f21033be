use ipnet::Ipv4Net;

use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// Pods cannot have subnets of their own as described.
    ///
    /// `podCidr` is from /16 to /24, beside the VPC's first range. EC2 takes one from 100.64.0.0/10,
    /// or from the same private block as that range. In an existing VPC, each zone with nodes needs
    /// exactly one of `podSubnets`. Neither works with IPv6, on an Outpost, or without the VPC CNI.
    ///
    /// ```yaml
    /// network: {podCidr: 192.168.0.0/16}
    /// ```
    ///
    /// Use a range that your other networks do not route.
    ///
    /// ```yaml
    /// network: {podCidr: 100.64.0.0/16}
    /// ```
    Error "pod-range",
    check: check,
    unless: ["network-range", "existing-vpc"],
    example_fails_at: "network.podCidr",
    fires: [
        "network.podCidr: pods",
        "network.podCidr: 100.64.0.1/16",
        "network.podCidr: 100.64.0.0/10",
        "network.podCidr: 100.64.0.0/25",
        "network.podCidr: 10.0.128.0/17",
        "network.podCidr: 100.64.0.0/16, network.ipFamily: ipv6",
        "network.podCidr: 100.64.0.0/16, group: {}, addons.vpc-cni: false, chart: {}",
        "vpc.podSubnets: {us-west-2a: subnet-0000000c}, group.zones: [us-west-2b]",
        "vpc.podSubnets: {us-west-2a: [subnet-0000000c, subnet-0000000d]}",
    ],
    passes: [
        "network.podCidr: 10.1.0.0/16, group: {}, pool: {}",
        "vpc.podSubnets: {us-west-2a: subnet-0000000c}, group.zones: [us-west-2a]",
    ],
};

fn check(subject: &Subject<'_>, found: &mut Findings<'_>) {
    let network = &subject.cluster.network;
    if !network.has_pod_subnets() {
        return;
    }
    let key = if network.existing.is_some() { "existing.podSubnets" } else { "podCidr" };
    let path = Path::from("network").join(key);
    let has_outpost =
        network.outpost.is_some() || subject.plan.groups.iter().any(|it| it.group.is_on_outpost());
    let obstacle = [
        (subject.is_ipv6(), "the pods of an IPv6 cluster take no IPv4 address"),
        (has_outpost, "a pod subnet serves a whole zone, and an Outpost cannot use its zone's"),
        (
            subject.cluster.cni().is_some_and(|it| it.is_off),
            "only the VPC CNI uses pod subnets, and it is off",
        ),
    ];
    if let Some((_, cause)) = obstacle.iter().find(|(holds, _)| *holds) {
        return found.reject(path, cause, "remove it");
    }
    if subject.cluster.cni().is_none() && subject.lock.does_without("vpc-cni") {
        let cause = "the cluster runs a VPC CNI of its own, which eksmith does not configure";
        return found.reject(path, cause, "list `vpc-cni` under `addons`, or remove this");
    }
    let fault = match &network.pod_cidr {
        Some(range) => text::ipv4_range(range).and_then(|it| check_range(it, subject)).err(),
        None => check_listed(subject).err(),
    };
    if let Some((cause, fix)) = fault {
        found.add(path, cause, fix);
    }
}

fn check_range(range: Ipv4Net, subject: &Subject<'_>) -> Result<(), (String, String)> {
    let first = subject.plan.network.ranges[0];
    let block = |range: Ipv4Net| range.network().is_private().then(|| range.network().octets()[0]);
    let cause = if !(16..=24).contains(&range.prefix_len()) {
        return Err((
            format!("a /{} cannot be split into pod subnets", range.prefix_len()),
            "use a /16 to a /24".into(),
        ));
    } else if text::overlap(range, first) {
        format!("it overlaps the VPC's {first}")
    } else if block(range).is_some() && block(range) != block(first) {
        format!("EC2 does not add {range} to a VPC in {first}")
    } else {
        return Ok(());
    };
    Err((cause, "use a range inside 100.64.0.0/10".into()))
}

fn check_listed(subject: &Subject<'_>) -> Result<(), (String, String)> {
    let subnets = &subject.plan.network.edge.listed_pod_subnets;
    let Some(zones) = subnets.iter().map(|it| it.zone.as_ref()).collect::<Option<Vec<_>>>() else {
        return Ok(());
    };
    if let Some((_, zone)) = text::repeats(&zones, |zone| *zone).next() {
        return Err((format!("{zone} has several pod subnets"), "keep one for each zone".into()));
    }
    for nodes in
        subject.nodes().filter(|it| !it.family().is_windows() && !it.launch.zones_are_guessed)
    {
        let mut used = nodes.launch.subnets.iter().filter_map(|subnet| subnet.zone.as_ref());
        if let Some(zone) = used.find(|zone| !zones.contains(zone)) {
            let cause = format!("`{}` has nodes in {zone}, which has no pod subnet", nodes.path);
            return Err((cause, "add one, or keep those nodes to other zones".into()));
        }
    }
    Ok(())
}
