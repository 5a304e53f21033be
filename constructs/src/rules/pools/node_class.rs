use crate::CapacityReservation;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// A pool's node class would be refused by its CRD.
    ///
    /// Karpenter keeps the tags by which it finds its instances to itself. A class selects 30
    /// subnets at most, and a reservation by 1 to 20 tags, none of them empty.
    ///
    /// ```yaml
    /// karpenter: {version: 1.14.1, runOn: fargate}
    /// nodePools:
    ///   web: {tags: {karpenter.sh/nodepool: web}}
    /// ```
    ///
    /// Leave those tags to Karpenter, and stay within the limits.
    ///
    /// ```yaml
    /// karpenter: {version: 1.14.1, runOn: fargate}
    /// nodePools:
    ///   web: {tags: {pool: web}}
    /// ```
    Error "node-class",
    check: check,
    example_fails_at: "nodePools.web.tags[\"karpenter.sh/nodepool\"]",
    fires: [
        "tags: {karpenter.sh/nodeclaim: a}, pool: {}" => "[\"karpenter.sh/nodeclaim\"]",
        "pool.launchTemplate.capacityReservation.tags: {team: ''}",
    ],
    passes: ["pool.launchTemplate.capacityReservation.tags: {team: ml}",],
};

const OWN_TAGS: [&str; 4] = [
    "eks:eks-cluster-name",
    "karpenter.k8s.aws/ec2nodeclass",
    "karpenter.sh/nodeclaim",
    "karpenter.sh/nodepool",
];
const MOST_TERMS: usize = 30;

fn check(subject: &Subject<'_>, found: &mut Findings<'_>) {
    let is_own = |key: &&String| {
        OWN_TAGS.contains(&key.as_str()) || key.starts_with("kubernetes.io/cluster")
    };
    let pools = || subject.nodes().filter(|nodes| nodes.target == Target::Karpenter);
    let shared = pools().next().map(|_| (Path::from("tags"), &subject.cluster.tags));
    for (path, tags) in shared.into_iter().chain(pools().map(|it| (it.at("tags"), it.tags))) {
        for key in tags.keys().filter(is_own) {
            found.add(path.key(key), "a node class cannot hold this tag", "leave it to Karpenter");
        }
    }

    for nodes in subject.nodes().filter(|nodes| nodes.pool.is_some()) {
        if let Some(CapacityReservation::Tags(tags)) = &nodes.template.capacity_reservation
            && (!(1..=20).contains(&tags.len())
                || tags.iter().any(|(k, v)| k.is_empty() || v.is_empty()))
        {
            found.add(
                nodes.setting("capacityReservation.tags"),
                "a node class selects by 1 to 20 tags, each with a key and a value",
                "write `*` for any value",
            );
        }
        let count = nodes.launch.subnets.len();
        if count > MOST_TERMS {
            let cause = format!("a node class selects {MOST_TERMS} subnets by id, not {count}");
            found.add(nodes.at("subnets"), cause, "list fewer");
        }
    }
}
