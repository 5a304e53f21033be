use crate::model::assembly::Action;
use crate::rules::measure::{CERTIFICATE, OTHER_VALUE, Ruler};
use crate::rules::prelude::*;
use crate::spec::Family;

pub(super) const RULE: Rule = rule! {
    /// A node's user data is longer than EC2 takes.
    ///
    /// The limit is 16,384 bytes. It covers scripts and settings, and the cluster's endpoint and
    /// certificate, for which 1,600 are counted. They count in a pool too, where Karpenter adds them.
    ///
    /// Have a short script fetch the rest from S3, or build it into an image.
    Error "user-data-size",
    check: check,
};

const LIMIT: usize = 16_384;
/// What EKS or Karpenter adds, so that a node can join.
const ADDED_LATER: usize = CERTIFICATE + OTHER_VALUE;

fn check(subject: &Subject<'_>, found: &mut Findings<'_>) {
    let ruler = Ruler { region: &subject.cluster.region };
    let of_groups = (subject.resources().filter(|it| it.kind == "AWS::EC2::LaunchTemplate"))
        .map(|it| (it.owner, &it.properties["LaunchTemplateData"]["UserData"]));
    let of_pools = subject.assembly.steps.values().flat_map(|step| {
        let objects = match &step.action {
            Action::Manifests(manifests) => manifests.objects.as_slice(),
            _ => &[],
        };
        let classes = objects.iter().filter(|object| object["kind"] == "EC2NodeClass");
        classes.map(|class| (&step.path, &class["spec"]["userData"]))
    });
    for (owner, user_data) in of_groups.chain(of_pools) {
        let written = ruler.text(user_data);
        // A raw template may hold it in base64 already.
        let is_encoded = || owner.is_within(&"resources".into()) && user_data.is_string();
        if written + ADDED_LATER <= LIMIT || is_encoded() {
            continue;
        }
        let nodes = subject.nodes().find(|nodes| nodes.path == owner);
        let is_completed_later = nodes.as_ref().is_some_and(|nodes| match nodes.group {
            Some(group) => group.eks_picks_image(),
            None => nodes.family() != Family::Custom,
        });
        let size = if is_completed_later { written + ADDED_LATER } else { written };
        if size > LIMIT {
            found.add(
                nodes.map_or_else(|| owner.clone(), |nodes| nodes.at("launchTemplate")),
                format!("the user data has {size} bytes, and EC2 takes {LIMIT}"),
                "have a short script fetch the rest, or build it into an image",
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::rules::tests::findings;

    #[test]
    fn the_certificate_counts_toward_the_limit() {
        let with_script = |owner: &str, length: usize| {
            let template =
                format!("{{image: {{family: al2023}}, scripts: [{}]}}", "a".repeat(length));
            findings(&format!("{owner}.launchTemplate: {template}"))
        };
        assert_eq!(with_script("group", 13_000), [""; 0]);
        assert_eq!(with_script("group", 15_000), ["user-data-size nodeGroups.a.launchTemplate"]);
        assert_eq!(with_script("pool", 14_000), [""; 0]);
        assert_eq!(with_script("pool", 15_000), ["user-data-size nodePools.a.launchTemplate"]);
    }
}
