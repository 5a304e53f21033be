//! Patterns for the names of a cluster's stacks, and of what CloudFormation names after them.
//!
//! `eksmith-prod-*` would match the cluster `prod-eu`, so each pattern goes on to the kind of stack.

use eksmith_constructs::names::stack_name;

use super::Subject;
use crate::json::entries;

/// Every kind of stack, so that adding or removing one needs no new policy. Those that end in `-`
/// are followed by a name.
const STEPS: &str = "access access- account- addon- auto capability- cluster custom- egress fargate \
                     hybrid identity karpenter keys network nodes- pool- resources store- templates";

/// By type, the kinds of stack that may hold one with no name of its own, and its longest logical id.
const UNNAMED: [(&str, &str); 3] = [
    (
        "AWS::IAM::Role",
        "account-/Role addon-/Role auto/NodeRole capability-/Role cluster/AutoNodeRole \
         fargate/PodExecutionRole hybrid/Role karpenter/ControllerRole nodes-/Role pool-/NodeRole",
    ),
    (
        "AWS::IAM::InstanceProfile",
        "karpenter/NodeInstanceProfile nodes-/InstanceProfile pool-/NodeInstanceProfile",
    ),
    ("AWS::S3::Bucket", "store-/Bucket templates/Bucket"),
];

/// CloudFormation makes a name of the stack's, the logical id and a random end. In the shortest
/// names, those of buckets, the first two share this many characters, and each may keep half.
const ROOM: usize = 48;

impl Subject<'_> {
    /// The last part of the ARN of every stack that the cluster has, or may get.
    pub(super) fn stack_names(&self) -> Vec<String> {
        let present = self.stacks().map(|(step, _)| kind_of(step));
        let arns = STEPS.split_whitespace().chain(present).map(|kind| match kind.ends_with('-') {
            true => format!("stack/{}*", self.start_of(kind)),
            false => format!("stack/{}/*", self.start_of(kind)),
        });
        arns.collect()
    }

    /// Patterns for the names that CloudFormation gives to the resources of a type.
    pub(super) fn generated_names(&self, kind: &str) -> Vec<String> {
        let built_in = UNNAMED.iter().filter(|(its, _)| *its == kind);
        let built_in = built_in.flat_map(|(_, places)| places.split_whitespace());
        let present = self.stacks().flat_map(|(step, stack)| {
            let own = entries(&stack.template["Resources"]).filter(|(_, it)| it["Type"] == kind);
            own.map(|(id, _)| (kind_of(step), id.as_str()))
        });
        let places = built_in.filter_map(|place| place.split_once('/')).chain(present);
        let mut names = Vec::from_iter(places.map(|(step, id)| self.generated_name(step, id)));
        names.sort();
        names.dedup();
        names
    }

    /// The same, for the logical id `id` in one kind of stack.
    pub(super) fn generated_name(&self, step: &str, id: &str) -> String {
        let start = self.start_of(step) + if step.ends_with('-') { "" } else { "-" };
        let kept = ROOM.saturating_sub(id.len()).max(ROOM / 2);
        start.chars().take(kept).chain(['*']).collect()
    }

    /// A stack's name, or what the names of a kind start with.
    fn start_of(&self, kind: &str) -> String {
        let cluster = &self.cluster().name;
        if !kind.ends_with('-') {
            return stack_name(cluster, kind);
        }
        let plain = format!("eksmith-{cluster}-{kind}").chars().count();
        stack_name(cluster, &format!("{kind}x")).chars().take(plain).collect()
    }
}

fn kind_of(step: &str) -> &str {
    let mut named = STEPS.split_whitespace().filter(|kind| kind.ends_with('-'));
    named.find(|kind| step.starts_with(kind)).unwrap_or(step)
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use eksmith::project::folder;
    use eksmith_constructs::assembly::{Action, StepRole};

    use super::*;

    #[test]
    fn the_tables_have_each_stack_and_generated_name_that_a_release_has_made() {
        let frozen = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/frozen");
        let folders = frozen.read_dir().unwrap().map(|entry| entry.unwrap().path());
        let assemblies = folders.filter(|it| it.is_dir()).map(|it| it.join("eksmith.out"));
        let steps = Vec::from_iter(assemblies.flat_map(|it| folder::read(&it).unwrap().steps));
        assert!(steps.len() > 100);
        for (name, step) in &steps {
            let Action::Stack(stack) = &step.action else { continue };
            let kind = kind_of(name);
            assert!(STEPS.split_whitespace().any(|it| it == kind), "STEPS lacks {name}");
            if matches!(step.role, StepRole::Construct | StepRole::Resources) {
                continue;
            }
            for (id, resource) in entries(&stack.template["Resources"]) {
                let Some((_, places)) = UNNAMED.iter().find(|it| resource["Type"] == it.0) else {
                    continue;
                };
                let mut places = places.split_whitespace().filter_map(|it| it.split_once('/'));
                let is_listed =
                    places.any(|(its, longest)| its == kind && id.len() <= longest.len());
                assert!(is_listed, "UNNAMED lacks {name}/{id}");
            }
        }
    }
}
