use super::role_path;
use crate::rules::measure::Ruler;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// A role's policies are longer than IAM takes.
    ///
    /// Its statements and its presets' together may have 10,240 characters, without white space. Its
    /// trust policy may have 4,096 with the quota raised in full. A deploy-time value counts as 100.
    ///
    /// Move statements to a managed policy, which `resources` can hold, and list it under
    /// `managedPolicies`.
    Error "policy-size",
    check: check,
};

const INLINE_LIMIT: usize = 10_240;
const TRUST_LIMIT: usize = 4_096;

fn check(subject: &Subject<'_>, found: &mut Findings<'_>) {
    let ruler = Ruler { region: &subject.cluster.region };
    for role in subject.resources().filter(|it| it.kind == "AWS::IAM::Role") {
        let policies = role.properties["Policies"].as_array().into_iter().flatten();
        let inline = policies.map(|policy| ruler.json(&policy["PolicyDocument"])).sum();
        let trust = ruler.json(&role.properties["AssumeRolePolicyDocument"]);
        let sizes = [
            ("inline policies", inline, INLINE_LIMIT, "move statements to a managed policy"),
            ("trust policy", trust, TRUST_LIMIT, "trust fewer principals"),
        ];
        for (what, size, limit, fix) in sizes.into_iter().filter(|(_, size, limit, _)| size > limit)
        {
            let cause = format!(
                "the {what} of {role} would take {size} characters, and IAM allows {limit}"
            );
            found.add(role_path(subject, &role), cause, fix);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::rules::tests::findings;

    #[test]
    fn presets_count_toward_the_limit() {
        let statement = format!(
            "{{Effect: Allow, Action: '*', Resource: 'arn:aws:s3:::{}'}}",
            "a".repeat(9_000)
        );
        let with = |presets: &str| {
            let role = format!("group.role: {{statements: [{statement}], presets: [{presets}]}}");
            findings(&format!("{role}, group.launchTemplate.metadata.hopLimit: 2"))
        };
        assert_eq!(with(""), [""; 0]);
        assert_eq!(with("loadBalancerController"), ["policy-size nodeGroups.a.role"]);
    }
}
