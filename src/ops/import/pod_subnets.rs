//! Subnets for pods, where the VPC CNI is configured as `podSubnets` would configure it.

use std::collections::BTreeMap;

use eksmith_constructs::{Path, Synthesis};
use serde_json::{Value as Json, json};

use super::addons::configuration;
use super::draft::Draft;
use crate::import::Settings;
use crate::json::{entries, text};
use crate::live::parts::Parts;

const CNI: &str = "vpc-cni";
const KEY: &str = "network.existing.podSubnets";

/// The configuration of the cluster's VPC CNI add-on.
fn of_cni(parts: &Parts) -> Option<Json> {
    configuration(&parts.addons.iter().find(|it| it["AddonName"] == CNI)?["ConfigurationValues"])
}

/// By zone, the subnets that the add-on makes an `ENIConfig` for.
pub(super) fn named(parts: &Parts) -> BTreeMap<String, String> {
    let configuration = of_cni(parts).unwrap_or_default();
    let subnets = entries(&configuration["eniConfig"]["subnets"]);
    subnets.map(|(zone, it)| (zone.clone(), text(&it["id"]).to_owned())).collect()
}

impl Draft<'_> {
    /// Moves them out of the add-on's `configuration`, if `podSubnets` puts all of that back.
    pub(super) fn add_pod_subnets(&mut self) {
        let (path, subnets) = (Path::from("addons").key(CNI), named(&self.found.parts));
        let is_there = |(zone, id): (&String, &String)| {
            self.found.pod_subnets.get(id).is_some_and(|subnet| subnet.zone == *zone)
        };
        if subnets.is_empty() || !subnets.iter().all(is_there) {
            return;
        }
        let ids = subnets.iter().map(|(zone, id)| (zone.as_str(), json!({"id": id})));
        let implied = json!({
            "eniConfig": {"create": true, "region": self.lock.region, "subnets": Settings::from_iter(ids)},
            "env": {
                "AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG": "true",
                "ENI_CONFIG_LABEL_DEF": "topology.kubernetes.io/zone",
            },
        });
        let mut addons = self.config.get("addons").cloned().unwrap_or_default();
        if !take_out(&mut addons[CNI], &json!({"configuration": implied})) {
            return;
        }
        self.before_pod_subnets = Some(self.config.clone());
        self.config.insert("addons", addons);
        self.config.set(KEY, &subnets);
        self.adopted(&path).subnets = subnets.into_values().collect();
    }

    /// Goes back to the add-on's `configuration` if a rule objects to `podSubnets`, and says whether
    /// it did.
    pub fn take_back_pod_subnets(&mut self, synthesis: &Synthesis) -> bool {
        let key = Path::from(KEY);
        let mut errors = synthesis.diagnostics.iter().filter(|it| it.is_error());
        let Some(error) = errors.find(|it| it.path.is_within(&key)) else { return false };
        let Some(before) = self.before_pod_subnets.take() else { return false };
        for section in ["network", "addons"] {
            self.config.insert(section, before.get(section));
        }
        let path = Path::from("addons").key(CNI);
        self.adopted(&path).subnets.clear();
        self.note(&path, format!("it keeps the pods' subnets, as {}", error.message));
        true
    }
}

/// Takes each value of `part` out of `whole`, with the maps that this empties. Says whether all were
/// there.
fn take_out(whole: &mut Json, part: &Json) -> bool {
    let Some(members) = whole.as_object_mut() else { return false };
    entries(part).all(|(key, value)| {
        let Some(held) = members.get_mut(key) else { return false };
        let has_it = if value.is_object() { take_out(held, value) } else { held == value };
        if entries(held).next().is_none() {
            members.shift_remove(key);
        }
        has_it
    })
}
