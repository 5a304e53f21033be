//! A cluster in stacks like eksctl's, with exports and termination protection.

use std::collections::BTreeMap;

use serde_json::json;

use super::{ADOPT, Bed, RELEASE};
use crate::support::Run;

#[test]
fn its_stacks_let_go_whenever_adopt_is_killed_and_its_groups_then_upgrade() {
    let bed = Bed::imported_from("eksctl");
    let (resources, stacks) = (bed.resources(), bed.stack_names());
    let flags = Vec::from_iter(stacks.iter().flat_map(|stack| ["--from-stack", stack]));
    let adopt = [&ADOPT[..], &flags].concat();
    bed.run(&adopt[..6]).fails().says(&format!("--from-stack {}", stacks[2]));
    assert_eq!(bed.writes(), [""; 0]);

    // One stack that cannot be made to retain keeps all of them.
    bed.sandbox.post("/faults", json!({"deny": ["cloudformation:ExecuteChangeSet"]}));
    bed.run(&adopt).fails();
    bed.sandbox.post("/faults", json!({}));
    assert_eq!(bed.count_writes("DeleteStack") + bed.count_writes("UpdateTermination"), 0);

    bed.run_with_kills(&adopt, || assert_eq!(bed.resources(), resources));
    bed.assert_adopted(&resources);
    assert!(bed.stack_names().iter().all(|name| name.starts_with("eksmith-demo-")));
    let status = bed.run(&["status", "-o", "json"]).succeeds().stdout;
    assert!(status.contains(r#""ready": 2"#) && status.contains(r#""ready": 1"#), "{status}");

    bed.edit(r#"version: "1.35""#, r#"version: "1.36""#);
    bed.edit("alpha.eksctl.io/nodegroup-name: own", "tier: own");
    bed.deploy().succeeds();
    assert_eq!(bed.kubelets(), ["1.36"; 3]);
    assert_eq!(bed.nodes("own")[0]["metadata"]["labels"]["tier"], "own");
    bed.assert_settled();

    let resources = bed.resources();
    bed.run_with_kills(&RELEASE, || assert_eq!(bed.resources(), resources));
    bed.assert_released(&resources);
}

#[test]
fn an_import_that_is_refused_deletes_no_stack_or_else_is_finished_by_a_rerun() {
    let bed = Bed::imported_from("eksctl");
    let (resources, stacks) = (bed.resources(), bed.stack_names());
    let flags = Vec::from_iter(stacks.iter().flat_map(|stack| ["--from-stack", stack]));
    let adopt_without = |action: &str, stack: &str| {
        let policy = json!({"Statement": [
            {"Effect": "Allow", "Action": "*", "Resource": "*"},
            {"Effect": "Deny", "Action": action, "Resource": format!("arn:aws:cloudformation:*:*:stack/{stack}/*")},
        ]});
        let mut caller = bed.sandbox.post("/credentials", json!({"role": "ci", "policy": policy}));
        let env: BTreeMap<String, String> = serde_json::from_value(caller["env"].take()).unwrap();
        bed.run(&ADOPT).args(&flags).envs(env).fails().says("run `eksmith adopt` again")
    };

    // Only CloudFormation can tell that a stack which the caller cannot read holds a group.
    let hidden = stacks.iter().find(|name| name.contains("nodegroup")).unwrap();
    adopt_without("cloudformation:ListStackResources", hidden)
        .says("already exists in stack")
        .says("no other stack was deleted");
    assert_eq!(bed.count_writes("DeleteStack"), 0);

    adopt_without("cloudformation:ExecuteChangeSet", "eksmith-demo-cluster").says("is in no stack");
    assert!(bed.stack_names().iter().all(|name| name.starts_with("eksmith-demo-")));
    assert_eq!(bed.resources(), resources);
    bed.run(&ADOPT).succeeds();
    bed.assert_adopted(&resources);
}
