//! From a wanted step to its record in the inventory, and back.

use std::collections::{BTreeMap, BTreeSet};

use eksmith_constructs::assembly::{Action, FORMAT, Step};
use serde_json::Value as Json;

use crate::clients::kube::object::{Key, digest};
use crate::live::record::Record;

impl Record {
    /// The record of a step that has yet to make anything.
    pub(super) fn intent(name: &str, steps: &BTreeMap<String, Step>) -> Option<Self> {
        let step = steps.get(name)?;
        let mut after = BTreeSet::new();
        let mut unvisited: Vec<_> = step.needs.iter().collect();
        while let Some(need) = unvisited.pop() {
            if after.insert(need.clone()) {
                unvisited.extend(steps.get(need).into_iter().flat_map(|step| &step.needs));
            }
        }
        Some(Self {
            format: FORMAT,
            name: name.to_owned(),
            step: serde_json::from_value(serde_json::to_value(step).ok()?).ok()?,
            after,
            done: false,
            values: Json::Null,
            objects: Vec::new(),
            leftovers: Vec::new(),
            former: Vec::new(),
        })
    }

    /// The step as it was synthesized, needing all that it came after. A Secret's value comes back
    /// where `wanted` has the same.
    pub(super) fn restore(&self, salt: &str, wanted: &[&Json]) -> Step {
        let mut step = Step { needs: self.after.clone(), ..self.step.clone() };
        match &mut step.action {
            Action::Chart(release) => release.values = self.values.clone(),
            Action::Manifests(manifests) => {
                let objects = self.all_objects().map(|held| reveal(salt, &held.object, wanted));
                manifests.objects = objects.collect();
            }
            _ => {}
        }
        step
    }
}

const SECRET_FIELDS: [&str; 2] = ["data", "stringData"];

/// `object`, with a digest in place of each value if it is a Secret.
pub(super) fn conceal(salt: &str, object: &Json) -> Json {
    let mut concealed = object.clone();
    if Key::of(object).is("", "Secret") {
        for field in SECRET_FIELDS {
            let values = concealed.get_mut(field).and_then(Json::as_object_mut);
            for value in values.into_iter().flat_map(|values| values.values_mut()) {
                *value = digest(salt, value).into();
            }
        }
    }
    concealed
}

fn reveal(salt: &str, concealed: &Json, wanted: &[&Json]) -> Json {
    let mut object = concealed.clone();
    let key = Key::of(concealed);
    if key.is("", "Secret")
        && let Some(twin) = wanted.iter().find(|other| Key::of(other) == key)
    {
        for field in SECRET_FIELDS {
            let values = object.get_mut(field).and_then(Json::as_object_mut);
            for (name, value) in values.into_iter().flatten() {
                if *value == digest(salt, &twin[field][name]) {
                    *value = twin[field][name].clone();
                }
            }
        }
    }
    object
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn secret(password: &str) -> Json {
        json!({
            "apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db"},
            "stringData": {"user": "admin", "password": password},
        })
    }

    #[test]
    fn a_secret_comes_back_only_where_the_config_knows_it() {
        let stored = conceal("salt", &secret("hunter2"));
        assert!(!stored.to_string().contains("hunter2"));
        assert_eq!(reveal("salt", &stored, &[&secret("hunter2")]), secret("hunter2"));

        let changed = reveal("salt", &stored, &[&secret("other")]);
        assert_eq!(changed["stringData"]["user"], "admin");
        assert_eq!(changed["stringData"]["password"], stored["stringData"]["password"]);
    }

    #[test]
    fn order_survives_a_step_that_leaves_no_record() {
        let step = |needs: &[&str]| json!({"path": "x", "role": "manifest", "type": "manifests", "needs": needs});
        let steps = json!({"app": step(&["wait"]), "wait": step(&["pool"]), "pool": step(&[])});
        let record = Record::intent("app", &serde_json::from_value(steps).unwrap()).unwrap();
        assert_eq!(Vec::from_iter(record.after), ["pool", "wait"]);
    }
}
