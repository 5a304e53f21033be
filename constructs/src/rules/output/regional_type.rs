use crate::model::catalogue::absent_types;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// CloudFormation does not have a resource's type in this region.
    ///
    /// Its stack would fail, unless the type came to the region after the schemas that eksmith ships
    /// were made. This is known of the types that eksmith's own constructs use.
    ///
    /// ```yaml
    /// region: ap-southeast-6
    /// nodeGroups: {train: {}}
    /// storage:
    ///   lustre: {data: {}}
    /// ```
    ///
    /// Do without it, or use another region. If the region has the type by now, use `allow`.
    ///
    /// ```yaml
    /// region: ap-southeast-2
    /// nodeGroups: {train: {}}
    /// storage:
    ///   lustre: {data: {}}
    /// ```
    Warning "regional-type",
    check: check,
    unless: ["fargate-region"],
    example_fails_at: "storage.lustre.data",
    passes: ["storage.efs.data: {}, group: {}, region: ap-southeast-6",],
};

fn check(subject: &Subject<'_>, found: &mut Findings<'_>) {
    let region = &subject.cluster.region;
    for kind in absent_types(region) {
        for resource in subject.resources().filter(|it| it.kind == kind) {
            found.add(
                resource.owner.clone(),
                format!("CloudFormation's schemas have no {kind} in {region}"),
                "remove it, or use another region; if the region has it by now, `allow` this",
            );
        }
    }
}
