//! Reads each `NodePool` object as a fleet, whichever step applies it.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value as Json;

use super::fleet::{Fleet, Machine, Purchase};
use super::{Charge, Owner, Reader, Unpriced};
use crate::base::Path;
use crate::base::names::short_hash;
use crate::diff::{Reference, Value, kinds};
use crate::model::assembly::{Action, Step};
use crate::model::catalogue::{self, Accelerator};
use crate::model::schema::amount;
use crate::spec::{Operator, Requirement};

/// A lock holds the price of each of this many types. Of more, it holds only the extremes.
const FEW_TYPES: usize = 16;

/// The volumes of an Auto Mode node: its OS, and its data where the class gives no size.
const AUTO_OS_GIB: u64 = 4;
const AUTO_DATA_GIB: u64 = 80;

impl<'a> Reader<'a> {
    pub(super) fn read_pools(&mut self) {
        let steps = &self.side.assembly.steps;
        for (name, step) in steps {
            for pool in objects(step).iter().filter(|it| is_pool(it)) {
                let class = &pool["spec"]["template"]["spec"]["nodeClassRef"];
                let found = steps.values().find_map(|step| {
                    let Action::Manifests(manifests) = &step.action else { return None };
                    let at = manifests.objects.iter().position(|it| {
                        it["kind"] == class["kind"] && it["metadata"]["name"] == class["name"]
                    })?;
                    let (class, prefix) = (&manifests.objects[at], format!("/{at}"));
                    let filled = self.side.document(class, &manifests.substitutions, &prefix);
                    Some((
                        &class["spec"],
                        self.selected_subnets(filled.at("spec.subnetSelectorTerms")),
                    ))
                });
                let (class, subnets) = found.unwrap_or((&Json::Null, Vec::new()));
                let fleet = self.read_pool(name, step, pool, class);
                self.add_fleet(fleet, &subnets);
            }
        }
    }

    /// Auto Mode's own pools have no limits, and no nodes until a pod needs one.
    pub(super) fn add_built_in_pool(&mut self, name: &str) {
        let (id, path) = (name.to_owned(), Path::from("autoMode.builtInPools").key(name));
        let purchases = vec![Purchase::ON_DEMAND];
        self.usage.fleets.push(Fleet { id, path, purchases, is_auto: true, ..Fleet::default() });
    }

    fn read_pool(
        &mut self,
        step_name: &str,
        step: &'a Step,
        pool: &'a Json,
        class: &'a Json,
    ) -> Fleet {
        let (name, spec) = (pool["metadata"]["name"].as_str().unwrap_or_default(), &pool["spec"]);
        let node = &spec["template"]["spec"];
        let requirements = items(&node["requirements"]).iter();
        let requirements: Vec<_> =
            requirements.filter_map(|it| Requirement::deserialize(it).ok()).collect();
        let on = |key: &'static str| requirements.iter().filter(move |it| it.key == key);

        let limits = spec["limits"].as_object().into_iter().flatten();
        let mut limits: BTreeMap<String, f64> =
            limits.filter_map(|(key, it)| Some((key.clone(), amount(it)?))).collect();
        let replicas = spec["replicas"].as_u64();
        limits.extend(replicas.map(|nodes| ("nodes".to_owned(), nodes as f64)));
        let min = replicas.unwrap_or_else(|| placeholders(step, name));

        // In the order in which Karpenter tries them. With no requirement it buys on demand.
        let markets = [
            ("reserved", Purchase::Prepaid("its reservations".to_owned())),
            ("spot", Purchase::SPOT),
            ("on-demand", Purchase::ON_DEMAND),
        ];
        let asked = || on("karpenter.sh/capacity-type");
        let has_reservations = !items(&class["capacityReservationSelectorTerms"]).is_empty();
        let markets = markets.into_iter().filter(|(market, _)| {
            asked().next().is_some()
                && asked().all(|it| it.allows(market))
                && (*market != "reserved" || has_reservations)
        });
        let mut purchases: Vec<_> = markets.map(|(_, purchase)| purchase).collect();
        if purchases.is_empty() {
            purchases.push(Purchase::ON_DEMAND);
        }

        let is_auto = node["nodeClassRef"]["kind"] == "NodeClass";
        let is_windows = on("kubernetes.io/os").any(|it| !it.allows("linux"))
            || class["amiFamily"].as_str().is_some_and(|it| it.starts_with("Windows"));
        let reserved = self.lock.reservations.get(&step.path);
        let machines = match (reserved, &purchases[..]) {
            (Some(reserved), [Purchase::Prepaid(_)]) => vec![self.machine(&reserved.instance_type)],
            _ => self.candidates(&requirements),
        };
        let survey = (machines.len() > FEW_TYPES).then(|| {
            let (limited, keeps_nodes) = (Vec::from_iter(limits.keys()), min > 0);
            let requirements = &node["requirements"];
            short_hash(&format!("{requirements} {limited:?} {keeps_nodes} {is_auto} {is_windows}"))
        });
        Fleet {
            step: step_name.to_owned(),
            id: name.to_owned(),
            path: step.path.clone(),
            owner: Some(Owner::Pool(name.to_owned())),
            machines,
            min,
            initial: min,
            limits,
            reserved: (reserved.filter(|_| matches!(purchases[0], Purchase::Prepaid(_))))
                .map(|it| (it.instance_type.clone(), it.instances.into())),
            purchases,
            is_windows,
            is_auto,
            disks: self.read_class_disks(&step.path, class, is_auto),
            interfaces: 1,
            survey,
            ..Fleet::default()
        }
    }

    /// The types that a pool names, or else all of the catalogue's, less those that it rules out.
    fn candidates(&self, requirements: &[Requirement]) -> Vec<Machine> {
        let names_types = |it: &&Requirement| {
            it.key == "node.kubernetes.io/instance-type" && it.operator == Operator::In
        };
        let mut machines: Vec<_> = match requirements.iter().find(names_types) {
            Some(named) => named.values.iter().map(|name| self.machine(name)).collect(),
            None => catalogue::instance_type_names().map(|name| self.machine(name)).collect(),
        };
        machines.retain(|machine| requirements.iter().all(|it| machine.may_meet(it)));
        machines
    }

    fn read_class_disks(&mut self, path: &Path, class: &Json, is_auto: bool) -> Vec<Charge> {
        let gib = |size: &Json| Some((amount(size)? / f64::from(1 << 30)).ceil() as u64);
        let volume = |kind: &str, size, it: &Json| {
            let number = |key| it[key].as_u64().unwrap_or(0);
            Charge::of_volume(kind, size, number("iops"), number("throughput"))
        };
        if is_auto {
            let data = &class["ephemeralStorage"];
            return volume("gp3", AUTO_OS_GIB + gib(&data["size"]).unwrap_or(AUTO_DATA_GIB), data);
        }
        let mappings = items(&class["blockDeviceMappings"]);
        let sized = |mapping: &Json| {
            let ebs = &mapping["ebs"];
            let kind = ebs["volumeType"].as_str().unwrap_or("gp3");
            Some(volume(kind, gib(&ebs["volumeSize"])?, ebs))
        };
        if mappings.is_empty() || mappings.iter().any(|it| sized(it).is_none()) {
            let reason = "the assembly does not give their size";
            self.leave(Unpriced::elsewhere(path.clone(), "some of the nodes' disks", reason));
        }
        Charge::merged(mappings.iter().filter_map(sized).flatten())
    }

    /// The subnets that a class selects, by id or among the assembly's by their tags.
    fn selected_subnets(&self, terms: &Value<'a>) -> Vec<Value<'a>> {
        let ids = terms.items().iter().map(|term| term.get("id"));
        let mut selected: Vec<_> = ids.filter(|id| !id.is_absent()).cloned().collect();
        for step in self.side.assembly.steps.keys() {
            let subnets = self.side.definitions(step).filter(|(_, it)| it["Type"] == kinds::SUBNET);
            for (resource, subnet) in subnets {
                let has = |key: &str, value: String| {
                    let mut tags = items(&subnet["Properties"]["Tags"]).iter();
                    tags.any(|tag| tag["Key"] == key && (tag["Value"] == value || value == "*"))
                };
                let is_selected = terms.items().iter().any(|term| {
                    let tags = term.get("tags").entries();
                    !tags.is_empty() && tags.iter().all(|(key, value)| has(key, value.to_string()))
                });
                if is_selected {
                    selected.push(Value::Reference(Reference { step, resource, attribute: None }));
                }
            }
        }
        selected
    }
}

impl Machine {
    /// A label that the catalogue does not know rules nothing out, so bounds err on the wide side.
    fn may_meet(&self, requirement: &Requirement) -> bool {
        let (family, size) = self.name.split_once('.').unwrap_or_default();
        let (category, rest) = family.split_at(family.find(char::is_numeric).unwrap_or(0));
        let label = requirement.key.rsplit('/').next().unwrap_or_default();
        let accelerator = self.details.as_ref().and_then(|it| it.accelerator);
        let has_gpu = accelerator == Some(Accelerator::Nvidia)
            || self.details.as_ref().is_some_and(|it| it.gpus > 0);
        let is_of_a_gpu = label.starts_with("instance-gpu-");
        let lacks_it = (is_of_a_gpu && !has_gpu)
            || (label.starts_with("instance-accelerator-")
                && accelerator != Some(Accelerator::Neuron));
        let value = match (label, &self.details) {
            ("instance-type", _) => self.name.clone(),
            ("instance-family", _) => family.to_owned(),
            ("instance-size", _) => size.to_owned(),
            ("instance-category", _) => category.trim_end_matches('-').to_owned(),
            ("instance-generation", _) => rest.chars().take_while(char::is_ascii_digit).collect(),
            (_, None) => return true,
            _ if lacks_it => {
                return matches!(requirement.operator, Operator::NotIn | Operator::DoesNotExist);
            }
            ("instance-gpu-name", _) => match gpu_name(family) {
                Some(name) => name.to_owned(),
                None => return requirement.operator != Operator::DoesNotExist,
            },
            ("arch", Some(it)) => it.architecture.replace("x86_64", "amd64"),
            ("instance-cpu", Some(it)) => it.vcpus.to_string(),
            ("instance-memory", Some(it)) => it.memory_mib.to_string(),
            ("instance-gpu-count" | "instance-accelerator-count", _) => {
                self.accelerators().to_string()
            }
            _ => return !(is_of_a_gpu && requirement.operator == Operator::DoesNotExist),
        };
        requirement.allows(&value)
    }
}

/// A family's GPU, as Karpenter's label has it.
fn gpu_name(family: &str) -> Option<&str> {
    Some(match family {
        "g4ad" => "radeon-pro-v520",
        "g4dn" => "t4",
        "g5" => "a10g",
        "g5g" => "t4g",
        "g6" | "g6f" | "gr6" | "gr6f" => "l4",
        "g6e" => "l40s",
        "p3" | "p3dn" => "v100",
        "p4d" | "p4de" => "a100",
        "p5" => "h100",
        "p5e" | "p5en" => "h200",
        _ => return family.strip_prefix("p6-"),
    })
}

fn objects(step: &Step) -> &[Json] {
    if let Action::Manifests(manifests) = &step.action { &manifests.objects } else { &[] }
}

fn is_pool(object: &Json) -> bool {
    object["kind"] == "NodePool"
        && object["apiVersion"].as_str().is_some_and(|it| it.starts_with("karpenter.sh/"))
}

/// The nodes that the placeholder pods of a pool keep up.
fn placeholders(step: &Step, pool: &str) -> u64 {
    let holds_nodes = |spec: &&Json| {
        spec["selector"]["matchLabels"]["eksmith/placeholder"].is_string()
            && spec["template"]["spec"]["nodeSelector"]["karpenter.sh/nodepool"] == pool
    };
    let spec = objects(step).iter().map(|it| &it["spec"]).find(holds_nodes);
    spec.and_then(|spec| spec["replicas"].as_u64()).unwrap_or(0)
}

fn items(list: &Json) -> &[Json] {
    list.as_array().map_or(&[], Vec::as_slice)
}
