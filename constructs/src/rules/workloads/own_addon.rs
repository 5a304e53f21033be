use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// An adopted cluster runs this by itself, and making it an EKS add-on overwrites what was edited.
    ///
    /// ```yaml
    /// # eksmith.lock
    /// adopted: {controlPlane: {without: [coredns]}}
    /// ```
    ///
    /// ```yaml
    /// nodeGroups: {web: {}}
    /// addons: {coredns: {}}
    /// ```
    ///
    /// Copy your edits, such as those to the Corefile, to its `configuration`. Then allow this rule.
    ///
    /// ```yaml
    /// nodeGroups: {web: {}}
    /// addons: {coredns: {configuration: {replicaCount: 3}}}
    /// allow: [own-addon]
    /// ```
    Error "own-addon",
    check: check,
    example_fails_at: "addons.coredns",
};

fn check(subject: &Subject<'_>, found: &mut Findings<'_>) {
    let listed = subject.cluster.addons.0.iter().filter(|it| !it.is_off);
    let runs_its_own = |name: &str| {
        ["coredns", "kube-proxy", "vpc-cni"].contains(&name) && subject.lock.does_without(name)
    };
    for addon in listed.filter(|it| runs_its_own(&it.name)) {
        found.add(
            Path::from("addons").key(&addon.name),
            format!("EKS will overwrite the edits to the cluster's own {}", addon.name),
            "copy them to its `configuration`, and list `own-addon` under `allow`",
        );
    }
}
