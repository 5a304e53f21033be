//! Each region is in the partition that botocore puts it in, pulls images from that one's domain, and
//! has the resource types that cfn-lint says it has.

use std::collections::BTreeSet;

use eksmith_constructs::assembly::Action;
use eksmith_constructs::lock::Lock;
use serde_json::json;

use crate::support::{assembly, json_of, synth, template, tool, yaml};

const REGIONS: &str = "
import json, botocore.loaders
partitions = botocore.loaders.Loader().load_data('endpoints')['partitions']
print(json.dumps({r: [p['partition'], p['dnsSuffix']] for p in partitions for r in p['regions']}))";

#[test]
fn botocore_agrees_on_every_region() {
    let regions = json_of(tool("python").args(["-c", REGIONS]));
    let mut with_registry = 0;
    for (region, theirs) in regions.as_object().unwrap() {
        let keys = json!({
            "region": region,
            "nodeGroups": {"a": {"instanceTypes": ["p5.48xlarge"], "launchTemplate": {"efa": true}}},
            "charts": {"app": {"chart": "oci://example.com/app", "values": {
                "partition": {"eksmith.ref": "cluster.partition"},
            }}},
        });
        let made = assembly(synth(&keys, &[], &Lock::default()));
        let values = |step: &str| match &made.steps[step].action {
            Action::Chart(chart) => chart.values.clone(),
            _ => panic!("{step} is no chart"),
        };
        assert_eq!(values("charts/app")["partition"], theirs[0], "{region}");
        let plugin = values("charts/aws-efa-k8s-device-plugin");
        if let Some(image) = plugin["image"]["repository"].as_str() {
            let host = format!(".dkr.ecr.{region}.{}/", theirs[1].as_str().unwrap());
            assert!(image.contains(&host), "{image}");
            with_registry += 1;
        }
    }
    assert!(with_registry > 30, "only {with_registry} regions name a registry");
}

const TYPES: &str = "
import importlib.util, json, pathlib
package = pathlib.Path(importlib.util.find_spec('cfnlint').origin).parent
files = (package / 'data/schemas/providers').glob('*-*.json')
print(json.dumps({file.stem: json.loads(file.read_text()) for file in files}))";

const MANY_TYPES: &str = "
nodeGroups: {a: {}, b: {type: selfManaged}}
karpenter: {version: 1.14.1}
fargateProfiles: {a: {selectors: [{namespace: web}]}}
identityProviders: {a: {issuerUrl: 'https://a.example', clientId: a}}
capabilities: {a: {type: kro}}
storage: {lustre: {a: {}}, efs: {b: {}}}
";

#[test]
fn a_type_is_warned_of_just_where_cfn_lint_lacks_it() {
    let regions = json_of(tool("python").args(["-c", TYPES]));
    let mut warned = 0;
    for (region, offered) in regions.as_object().unwrap() {
        let mut keys = yaml(MANY_TYPES);
        keys["region"] = json!(region);
        let synthesis = synth(&keys, &["fargate-region"], &Lock::default());
        let warnings = synthesis.diagnostics.iter().filter(|it| it.rule == "regional-type");
        let ours: BTreeSet<String> = warnings
            .flat_map(|it| it.message.split(' ').filter(|word| word.starts_with("AWS::")))
            .map(str::to_owned)
            .collect();
        let made = assembly(synthesis);
        let theirs: BTreeSet<String> = (made.steps.keys())
            .filter_map(|step| template(&made, step)?["Resources"].as_object())
            .flat_map(|all| all.values().map(|it| it["Type"].as_str().unwrap().to_owned()))
            .filter(|kind| offered.get(kind).is_none())
            .collect();
        assert_eq!(ours, theirs, "{region}");
        warned += ours.len();
    }
    assert!(warned > 0);
}
