use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// A resource would have more than 50 tags.
    ///
    /// It gets the cluster's, those of its group or add-on, and up to six of eksmith's own. Remove
    /// some.
    Error "tag-count",
    check: check,
};

const LIMIT: usize = 50;
/// A stack hands its tags down, and of those only the one that names its step is in no template.
const STEP_TAGS: usize = 1;

fn check(subject: &Subject<'_>, found: &mut Findings<'_>) {
    let count = |tags: &Json| match tags {
        Json::Array(list) => list.len(),
        Json::Object(map) => map.len(),
        _ => 0,
    };
    let shared = subject.cluster.tags.len();
    for resource in subject.resources() {
        let launched = resource.properties["LaunchTemplateData"]["TagSpecifications"].as_array();
        let launched = launched.into_iter().flatten().map(|it| count(&it["Tags"]));
        let most = launched.fold(count(&resource.properties["Tags"]) + STEP_TAGS, usize::max);
        if most <= LIMIT {
            continue;
        }
        let cause = format!("{resource} would have {most} tags, and AWS takes {LIMIT}");
        let fix = format!("remove {} or more", most - LIMIT);
        let own = resource.owner.join("tags");
        if shared == 0 || subject.tag_sets().any(|set| set.path == own) {
            found.reject(own, cause, fix);
        } else {
            found.reject("tags".into(), cause, fix);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::rules::tests::findings;

    #[test]
    fn the_tags_of_the_cluster_and_of_a_group_add_up() {
        let with = |shared: u32, own: u32| {
            let tags =
                |key, count| (0..count).map(|n| format!("{key}{n}: a, ")).collect::<String>();
            findings(&format!(
                "tags: {{{}}}, group.tags: {{{}}}",
                tags("a", shared),
                tags("b", own)
            ))
        };
        assert_eq!(with(25, 20), [""; 0]);
        assert_eq!(with(25, 25), ["tag-count nodeGroups.a.tags"]);
        assert_eq!(with(49, 0), ["tag-count tags"]);
    }
}
