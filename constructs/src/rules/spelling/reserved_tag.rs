use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// A tag's key belongs to AWS, to Karpenter or to eksmith.
    ///
    /// AWS keeps `aws:`, and eksmith finds its resources by `eksmith:`. Karpenter refuses a node class
    /// with a tag that it sets itself. Load balancers fail on a node that has two security groups with
    /// the tag `kubernetes.io/cluster/NAME`.
    ///
    /// ```yaml
    /// tags: {"aws:team": web}
    /// ```
    ///
    /// Use another key. The tags that Kubernetes needs are set for you.
    ///
    /// ```yaml
    /// tags: {team: web}
    /// ```
    Error "reserved-tag",
    check: check,
    example_fails_at: r#"tags["aws:team"]"#,
    fires: [
        "group.tags: {'eksmith:cluster': a}" => r#"["eksmith:cluster"]"#,
        "tags: {kubernetes.io/cluster/a: owned}, pool: {}" => r#"["kubernetes.io/cluster/a"]"#,
        "pool.tags: {karpenter.sh/nodepool: a}" => r#"["karpenter.sh/nodepool"]"#,
        "group.tags: {kubernetes.io/cluster/demo: owned}, \
         group.launchTemplate: {keyName: a, ssh: {cidrs: [10.0.0.0/8]}}"
            => r#"["kubernetes.io/cluster/demo"]"#,
    ],
    passes: [
        "tags: {karpenter.sh/discovery: demo, aws-team: a}, pool: {}",
        "tags: {kubernetes.io/cluster/demo: owned}, group: {}",
    ],
};

const CLUSTER_PREFIX: &str = "kubernetes.io/cluster/";
const KARPENTER_KEYS: [&str; 4] = [
    "eks:eks-cluster-name",
    "karpenter.k8s.aws/ec2nodeclass",
    "karpenter.sh/nodeclaim",
    "karpenter.sh/nodepool",
];

fn check(subject: &Subject<'_>, found: &mut Findings<'_>) {
    for set in subject.tag_sets() {
        for key in set.tags.keys() {
            if let Some((owner, _)) = key.split_once(':')
                && (owner.eq_ignore_ascii_case("aws") || owner == "eksmith")
            {
                let cause = format!("keys that start with `{owner}:` are reserved");
                found.add(set.path.key(key), cause, "use another key");
            }
        }
    }

    let cluster = subject.cluster;
    for nodes in subject.nodes() {
        let has_own_group = nodes.template.efa.is_on() || nodes.template.ssh.is_some();
        for (owner, tags) in [(&Path::root(), &cluster.tags), (nodes.path, nodes.tags)] {
            for key in tags.keys() {
                let tagged = key.strip_prefix(CLUSTER_PREFIX);
                let is_karpenters = tagged.is_some() || KARPENTER_KEYS.contains(&key.as_str());
                let cause = if nodes.target == Target::Karpenter && is_karpenters {
                    "Karpenter refuses a node class with this tag"
                } else if has_own_group && tagged == Some(&cluster.name) {
                    "this would mark a second security group as the cluster's, which stops load balancers"
                } else {
                    continue;
                };
                found.reject(
                    owner.join("tags").key(key),
                    cause,
                    "remove it; it is set where needed",
                );
            }
        }
    }
}
