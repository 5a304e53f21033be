//! The output changes only where the config's meaning does.

use eksmith_constructs::assembly::TemplateFormat;
use eksmith_constructs::diff;
use eksmith_constructs::lock::Lock;
use serde_json::{Value as Json, json};

use crate::{check, generate, synthesize};

#[test]
fn the_order_of_keys_changes_no_byte() {
    fn reversed(data: &Json) -> Json {
        match data {
            Json::Object(keys) => Json::Object(
                keys.iter().rev().map(|(key, it)| (key.clone(), reversed(it))).collect(),
            ),
            Json::Array(items) => items.iter().map(reversed).collect(),
            scalar => scalar.clone(),
        }
    }
    check(generate::plausible(), 0.5, |config| {
        let [forwards, backwards] = [&config, &reversed(&config)].map(|config| {
            let mut lock = Lock::default();
            let assembly = synthesize(config, &mut lock).ok()?;
            Some((assembly.files(TemplateFormat::Yaml), lock.to_yaml()))
        });
        assert!(forwards == backwards);
        forwards.is_some()
    });
}

#[test]
fn a_new_group_replaces_nothing() {
    assert_only_adds(|config| {
        config["nodeGroups"]["added"] =
            json!({"instanceTypes": ["p5.48xlarge"], "launchTemplate": {"efa": true}});
    });
}

#[test]
fn a_new_zone_replaces_nothing() {
    assert_only_adds(|config| {
        config["network"]["zones"] = (config["network"]["zones"].as_u64().unwrap() + 1).into();
    });
}

fn assert_only_adds(edit: fn(&mut Json)) {
    check(generate::plausible(), 0.25, |mut config| {
        let mut lock = Lock::default();
        let Ok(before) = synthesize(&config, &mut lock) else { return false };
        edit(&mut config);
        let Ok(after) = synthesize(&config, &mut lock) else { return false };
        let found = diff::compare(&before, &after);
        assert_eq!(found.refusals, []);
        for change in &found.changes {
            assert!(!change.action.is_destructive() && !change.rolls_nodes, "{change:#?}");
        }
        !found.is_empty()
    });
}
