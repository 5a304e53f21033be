use super::Isolated;
use crate::model::assembly::StepRole;
use crate::rules::prelude::*;
use crate::spec::Chart;

pub(super) const RULE: Rule = rule! {
    /// Pods need a public image, and no node has a route to the internet.
    ///
    /// VPC endpoints reach private ECR repositories, but not `public.ecr.aws` or any other registry.
    /// This is said of a pool's placeholder pods, and of a published chart whose values name no image.
    ///
    /// ```yaml
    /// network: {nat: none, endpoints: true}
    /// nodeGroups: {system: {}}
    /// karpenter: {version: 1.14.1}
    /// nodePools: {default: {}}
    /// ```
    ///
    /// Copy the image to ECR, or use a pull-through cache, and name it there.
    ///
    /// ```yaml
    /// network: {nat: none, endpoints: true}
    /// nodeGroups: {system: {}}
    /// karpenter:
    ///   version: 1.14.1
    ///   values:
    ///     controller: {image: {repository: 111122223333.dkr.ecr.us-west-2.amazonaws.com/karpenter}}
    /// nodePools: {default: {}}
    /// ```
    Warning "public-images",
    check: check,
    unless: ["no-egress"],
    example_fails_at: "karpenter",
    fires: [
        "autoPool.minNodes: 1, network: {nat: none, endpoints: true}",
        "chart.chart: 'oci://ghcr.io/a/b', network: {nat: none, endpoints: true}" => "charts.a",
        "charts.karpenter-crd: {chart: 'oci://ghcr.io/a/b'}, group: {}, \
         network: {nat: none, endpoints: true}",
    ],
    passes: [
        "chart: {}, network: {nat: none, endpoints: true}",
        "chart.chart: 'oci://ghcr.io/a/b', selfManaged.subnets: public, \
         network: {nat: none, endpoints: true}",
    ],
};

fn check(subject: &Subject<'_>, found: &mut Findings<'_>) {
    if !Isolated::find(subject).is_some_and(|isolated| isolated.is_all) {
        return;
    }
    let cause = "no node can reach the public registry that its pods pull from";
    let charts = &subject.plan.charts;
    let is_karpenters = |chart: &Chart| {
        subject.assembly.steps.get(&chart.step()).is_some_and(|it| it.role == StepRole::Karpenter)
    };
    // Karpenter's charts have one image between them.
    let has_karpenters = charts.iter().any(|it| is_karpenters(it) && names_an_image(&it.values.0));
    for chart in charts.iter().filter(|it| !(has_karpenters && is_karpenters(it))) {
        let mut places = chart.repository.iter().chain([&chart.chart]);
        let is_own = chart.is_folder() || places.any(|place| place.contains(".dkr.ecr."));
        if !is_own && chart.values_files.is_empty() && !names_an_image(&chart.values.0) {
            found.add(
                chart.path.clone(),
                cause,
                "copy its images to ECR, and name them in `values`",
            );
        }
    }
    for plan in &subject.plan.pools {
        if plan.pool.min_nodes > 0 && plan.pool.placeholder_image.is_none() {
            let fix = "copy a `pause` image to ECR, and name it as `placeholderImage`";
            found.add(plan.path.join("minNodes"), cause, fix);
        }
    }
}

fn names_an_image(values: &Json) -> bool {
    values.as_object().into_iter().flatten().any(|(key, inside)| {
        let key = key.to_ascii_lowercase();
        key.contains("image") || key.contains("registry") || names_an_image(inside)
    })
}
