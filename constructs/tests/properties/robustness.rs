//! Any input gives diagnostics or a sound assembly, and never a panic.

use std::collections::BTreeMap;

use eksmith_constructs::assembly::{Action, Assembly, Input, TemplateFormat};
use eksmith_constructs::lock::Lock;
use eksmith_constructs::{Synthesis, config, rules, yaml};
use proptest::prelude::*;
use serde_json::Value as Json;

use crate::{check, generate, synthesize};

#[test]
fn a_plausible_config_gives_a_sound_assembly() {
    check(generate::plausible(), 0.5, |config| {
        assert_is_sound_or_explained(&offline(config.to_string().as_bytes()));
        synthesize(&config, &mut Lock::default()).inspect(assert_is_sound).is_ok()
    });
}

#[test]
fn a_damaged_config_is_explained() {
    check(generate::damaged(), 0.5, |config| {
        let made = offline(config.to_string().as_bytes());
        assert_is_sound_or_explained(&made);
        made.assembly.is_none()
    });
}

#[test]
fn a_mangled_config_is_explained() {
    let texts = generate::plausible().prop_map(|config| yaml::document(&config).into_bytes());
    check(texts.prop_flat_map(generate::mangled), 0.5, |text| {
        let made = offline(&text);
        assert_is_sound_or_explained(&made);
        made.assembly.is_none()
    });
}

#[test]
fn a_mangled_lock_is_refused_or_can_be_used() {
    let drawn = generate::plausible().prop_flat_map(|config| {
        let mut lock = Lock::default();
        synthesize(&config, &mut lock).ok();
        (Just(config.to_string()), generate::mangled(lock.to_yaml().into_bytes()))
    });
    check(drawn, 0.05, |(config, text)| {
        let Ok(lock) = Lock::parse(&text) else { return false };
        assert_eq!(Lock::parse(lock.to_yaml().as_bytes()).unwrap(), lock);
        let made = config::synthesize(config.as_bytes(), "eksmith.yaml", &lock, &BTreeMap::new());
        assert_is_sound_or_explained(&made);
        true
    });
}

fn offline(text: &[u8]) -> Synthesis {
    config::synthesize(text, "eksmith.yaml", &Lock::default(), &BTreeMap::new())
}

fn assert_is_sound_or_explained(made: &Synthesis) {
    assert_eq!(made.assembly.is_none(), made.diagnostics.iter().any(|found| found.is_error()));
    for found in &made.diagnostics {
        assert!(found.line.is_some() && !found.help.is_empty(), "{found}");
        assert!(rules::find(&found.rule).is_some(), "`explain` does not know {}", found.rule);
    }
    made.assembly.iter().for_each(assert_is_sound);
}

fn assert_is_sound(assembly: &Assembly) {
    // Reading refuses a cycle, and a need that is not there.
    assert!(Assembly::from_files(&assembly.files(TemplateFormat::Yaml)).unwrap() == *assembly);
    for (name, step) in &assembly.steps {
        let Action::Stack(stack) = &step.action else { continue };
        assert_references_resolve(&stack.template, &stack.template);
        for (parameter, input) in &stack.parameters {
            assert!(stack.template["Parameters"][parameter].is_object(), "{name}: {parameter}");
            let Input::Output(from) = input else { continue };
            assert!(waits_for(assembly, name, &from.step), "{name} does not wait for {from}");
            let exists = match &assembly.steps[&from.step].action {
                Action::Stack(maker) => maker.template["Outputs"][&from.output].is_object(),
                Action::DirectApi(maker) => maker.outputs.contains_key(&from.output),
                _ => false,
            };
            assert!(exists, "{name} reads {from}, which nothing yields");
        }
    }
}

fn waits_for(assembly: &Assembly, later: &str, earlier: &str) -> bool {
    let mut needs = assembly.steps[later].needs.iter();
    needs.any(|need| need == earlier || waits_for(assembly, need, earlier))
}

fn assert_references_resolve(template: &Json, part: &Json) {
    let pattern = part["Fn::Sub"].as_str().or(part["Fn::Sub"][0].as_str()).unwrap_or_default();
    let variables = pattern.split("${").skip(1).filter_map(|rest| rest.split(['}', '.']).next());
    let is_outer = |name: &&str| !name.starts_with('!') && part["Fn::Sub"][1][name].is_null();
    let waits = part["DependsOn"].as_array().into_iter().flatten();
    let direct = [&part["Ref"], &part["Fn::GetAtt"][0]].into_iter().chain(waits);
    for name in direct.filter_map(Json::as_str).chain(variables.filter(is_outer)) {
        let is_declared = ["Resources", "Parameters"].iter().any(|s| template[s][name].is_object());
        assert!(is_declared || name.starts_with("AWS::"), "nothing is called {name} in {template}");
    }
    let items = part.as_array().into_iter().flatten();
    let values = part.as_object().into_iter().flat_map(|keys| keys.values());
    items.chain(values).for_each(|inner| assert_references_resolve(template, inner));
}
