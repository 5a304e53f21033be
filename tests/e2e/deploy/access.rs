//! The creator's own access entry.

use std::collections::BTreeMap;

use serde_json::json;

use super::{Bed, list, text};
use crate::support::Run;

const CREATOR: &str = "arn:aws:iam::111122223333:role/developer";

#[test]
fn the_creator_may_be_listed_by_anyone_and_stays_an_admin() {
    let viewer = format!(
        "  - {{principal: '{CREATOR}', groups: [team], policies: [{{name: AmazonEKSViewPolicy}}]}}"
    );
    let bed = Bed::new(&format!(
        "access:
  - {{principal: 'arn:aws:iam::111122223333:role/ci', policies: [{{name: AmazonEKSClusterAdminPolicy}}]}}
{viewer}"
    ));
    let ci = bed.sandbox.post("/credentials", json!({"role": "ci"}))["env"].take();
    let ci: BTreeMap<String, String> = serde_json::from_value(ci).unwrap();
    let grants = || {
        let entry = json!({"clusterName": "demo", "principalArn": CREATOR});
        let groups =
            bed.aws("eks/DescribeAccessEntry", entry.clone())["accessEntry"]["kubernetesGroups"]
                .take();
        let policies = list(
            bed.aws("eks/ListAssociatedAccessPolicies", entry)["associatedAccessPolicies"].take(),
        );
        let policies =
            policies.iter().map(|it| text(&it["policyArn"]).rsplit('/').next().unwrap().to_owned());
        let mut all: Vec<_> =
            policies.chain(list(groups).iter().map(|it| text(it).to_owned())).collect();
        all.sort();
        all
    };
    let listed = ["AmazonEKSClusterAdminPolicy", "AmazonEKSViewPolicy", "team"];

    bed.deploy().succeeds();
    assert_eq!(grants(), listed);
    bed.assert_settled();

    bed.edit(&viewer, "");
    bed.deploy().envs(&ci).succeeds();
    assert_eq!(grants(), ["AmazonEKSClusterAdminPolicy"]);

    bed.append(&viewer);
    bed.deploy().envs(&ci).succeeds();
    assert_eq!(grants(), listed);
    bed.assert_settled();
}
