//! The most pods of groups and pools under each IPv4 mode of the CNI, beside nodeadm's limits.

use std::collections::BTreeMap;

use eksmith_constructs::assembly::{Action, Assembly};
use eksmith_constructs::catalogue;
use eksmith_constructs::lock::Lock;
use serde_json::{Value as Json, json};

use crate::{support, third_party};

/// The most pods that EKS recommends for a small type, and for a large one.
const RECOMMENDED: [u64; 2] = [110, 250];

/// A type's interfaces, and the addresses of each, as nodeadm has them.
struct Machine {
    name: String,
    interfaces: u64,
    addresses: u64,
    is_nitro: bool,
}

impl Machine {
    fn takes_trunk(&self) -> bool {
        self.is_nitro && (self.name.starts_with("trn") || !self.name.starts_with('t'))
    }
}

fn machines() -> Vec<Machine> {
    let lines = std::fs::read_to_string(third_party("nodeadm/instance-info.jsonl")).unwrap();
    let machine = |line: &str| {
        let info: Json = serde_json::from_str(line).unwrap();
        let name = info["instanceType"].as_str().unwrap().to_owned();
        Some(Machine {
            interfaces: info["defaultMaxENIs"].as_u64().unwrap(),
            addresses: info["ipv4AddressesPerInterface"].as_u64().unwrap(),
            is_nitro: catalogue::instance_type(&name)?.nitro,
            name,
        })
    };
    lines.lines().filter_map(machine).collect()
}

/// One type of each shape, among those that Linux nodes run on.
fn shapes() -> Vec<Machine> {
    let runs_linux = |machine: &Machine| {
        let details = catalogue::instance_type(&machine.name).unwrap();
        ["x86_64", "arm64"].contains(&details.architecture.as_str())
            && details.accelerator.is_none()
            && u64::from(details.cards[0].interfaces) == machine.interfaces
    };
    let by_shape = |it: Machine| ((it.interfaces, it.addresses, it.is_nitro, it.takes_trunk()), it);
    let shapes: BTreeMap<_, _> = machines().into_iter().filter(runs_linux).map(by_shape).collect();
    assert!(shapes.len() > 20);
    shapes.into_values().collect()
}

#[derive(Clone, Copy, Debug, Default)]
struct Mode {
    custom: bool,
    trunk: bool,
    prefixes: bool,
    most: Option<u64>,
}

impl Mode {
    fn all() -> impl Iterator<Item = Self> {
        (0..16).map(|bits| Self {
            custom: bits & 1 != 0,
            trunk: bits & 2 != 0,
            prefixes: bits & 4 != 0,
            most: (bits & 8 != 0).then_some(3),
        })
    }

    fn synth(self, groups: Json, pools: Json) -> Assembly {
        let mut env = json!({
            "AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG": self.custom.to_string(),
            "ENABLE_POD_ENI": self.trunk.to_string(),
            "ENABLE_PREFIX_DELEGATION": self.prefixes.to_string(),
        });
        if let Some(most) = self.most {
            env["MAX_ENI"] = json!(most.to_string());
        }
        let keys = json!({
            "addons": {"vpc-cni": {"configuration": {"env": env}}},
            "karpenter": {"version": "1.14.1", "runOn": "fargate"},
            "nodeGroups": groups,
            "nodePools": pools,
        });
        support::assembly(support::synth(&keys, &[], &Lock::default()))
    }

    /// The pods that a node has addresses for, with the two that use the host's network.
    fn room(self, machine: &Machine, efa_only: u64) -> u64 {
        let taken =
            u64::from(self.custom) + u64::from(self.trunk && machine.takes_trunk()) + efa_only;
        let interfaces = machine.interfaces.min(self.most.unwrap_or(u64::MAX));
        let each = if self.prefixes && machine.is_nitro { 16 } else { 1 };
        interfaces.saturating_sub(taken) * (machine.addresses - 1) * each + 2
    }
}

/// What the kubelet of a group's node is given, by its user data or else by nodeadm's table.
fn pods_in_group(assembly: &Assembly, group: &str, machine: &Machine) -> u64 {
    let template = support::template(assembly, &format!("nodes-{group}")).unwrap();
    let data = &template["Resources"]["LaunchTemplate"]["Properties"]["LaunchTemplateData"];
    let text = data["UserData"]["Fn::Base64"]["Fn::Sub"].as_str().unwrap();
    let given = match text.starts_with("MIME") {
        true => support::node_config(text)["spec"]["kubelet"]["config"]["maxPods"].as_u64(),
        false => text.lines().find_map(|it| it.strip_prefix("max-pods = ")?.parse().ok()),
    };
    given.unwrap_or_else(|| Mode::default().room(machine, 0))
}

fn pool_spec<'a>(assembly: &'a Assembly, pool: &str, kind: &str) -> &'a Json {
    let Action::Manifests(manifests) = &assembly.steps[&format!("manifests/pool-{pool}")].action
    else {
        panic!()
    };
    &manifests.objects.iter().find(|object| object["kind"] == kind).unwrap()["spec"]
}

/// What Karpenter gives it: the class's number, or its own count less the reserved interfaces.
fn pods_in_pool(assembly: &Assembly, pool: &str, machine: &Machine) -> u64 {
    let Action::Chart(karpenter) = &assembly.steps["charts/karpenter"].action else { panic!() };
    let reserved = karpenter.values["settings"]["reservedENIs"].as_str();
    let reserved = reserved.map_or(0, |count| count.parse().unwrap());
    let counted = machine.interfaces.saturating_sub(reserved) * (machine.addresses - 1) + 2;
    pool_spec(assembly, pool, "EC2NodeClass")["kubelet"]["maxPods"].as_u64().unwrap_or(counted)
}

#[track_caller]
fn assert_fills(pods: u64, room: u64, place: &str) {
    let fills = pods == room || (pods < room && RECOMMENDED.contains(&pods));
    assert!(fills, "{place}: {pods} pods, and addresses for {room}");
}

#[test]
fn the_catalogue_has_nodeadms_limits() {
    let machines = machines();
    assert!(machines.len() > 1000);
    for Machine { name, interfaces, addresses, .. } in machines {
        let details = catalogue::instance_type(&name).unwrap();
        assert_eq!(u64::from(details.ipv4_per_interface), addresses, "{name}");
        // For a few types nodeadm adds up the cards. The CNI uses one, so the less is the safer.
        let cards = || details.cards.iter().map(|card| u64::from(card.interfaces));
        assert!([cards().next().unwrap(), cards().sum()].contains(&interfaces), "{name}");
    }
}

#[test]
fn a_node_of_a_named_type_has_as_many_pods_as_addresses() {
    let shapes = shapes();
    for mode in Mode::all() {
        let (mut groups, mut pools) = (json!({}), json!({}));
        for (index, machine) in shapes.iter().enumerate() {
            // The families take turns, so that each meets every shape and every mode.
            let family = ["bottlerocket", "al2023"][(index + usize::from(mode.trunk)) % 2];
            let nodes = json!({
                "instanceTypes": [machine.name],
                "launchTemplate": {"image": {"family": family}},
            });
            groups[format!("n{index}")] = nodes.clone();
            pools[format!("n{index}")] = nodes;
        }
        let assembly = mode.synth(groups, pools);
        for (index, machine) in shapes.iter().enumerate() {
            let (name, room) = (format!("n{index}"), mode.room(machine, 0));
            let place = |kind: &str| format!("a {kind} of {} under {mode:?}", machine.name);
            assert_fills(pods_in_group(&assembly, &name, machine), room, &place("group"));
            assert_fills(pods_in_pool(&assembly, &name, machine), room, &place("pool"));
        }
    }
}

#[test]
fn an_efa_without_an_address_takes_an_interface_from_pods() {
    let names = ["c5n.18xlarge", "p4d.24xlarge", "p5.48xlarge", "trn1.32xlarge"];
    let machines = Vec::from_iter(machines().into_iter().filter(|it| names.contains(&&*it.name)));
    assert_eq!(machines.len(), names.len());
    for mode in Mode::all() {
        for (layout, taken) in [("efaOnly", 1), ("classic", 0)] {
            let nodes = |(index, machine): (usize, &Machine)| {
                let template = json!({"efa": {"layout": layout}});
                let nodes = json!({"instanceTypes": [machine.name], "launchTemplate": template});
                (format!("n{index}"), nodes)
            };
            let all: Json = machines.iter().enumerate().map(nodes).collect();
            let assembly = mode.synth(all.clone(), all);
            for (index, machine) in machines.iter().enumerate() {
                let (name, room) = (format!("n{index}"), mode.room(machine, taken));
                let place = format!("{} with {layout} under {mode:?}", machine.name);
                assert_fills(pods_in_group(&assembly, &name, machine), room, &place);
                assert_fills(pods_in_pool(&assembly, &name, machine), room, &place);
            }
        }
    }
}

#[test]
fn no_type_that_an_open_pool_may_launch_has_more_pods_than_addresses() {
    let mut machines = machines();
    // Where nodeadm adds up the cards, Karpenter and the CNI both count only the first.
    for machine in &mut machines {
        let first = catalogue::instance_type(&machine.name).unwrap().cards[0].interfaces;
        machine.interfaces = machine.interfaces.min(first.into());
    }
    // Without prefixes, `MAX_ENI` is refused beside such a pool.
    let modes = Mode::all().filter(|mode| mode.most.is_none() || mode.prefixes);
    let one_interface = Mode { prefixes: true, most: Some(1), ..Mode::default() };
    for mode in modes.chain([one_interface]) {
        let assembly = mode.synth(json!({}), json!({"a": {}}));
        let requirements = &pool_spec(&assembly, "a", "NodePool")["template"]["spec"];
        let not_xen = json!(
            {"key": "karpenter.k8s.aws/instance-hypervisor", "operator": "NotIn", "values": ["xen"]}
        );
        let requirements = requirements["requirements"].as_array().unwrap();
        let only_nitro = requirements.contains(&not_xen);
        let left_out = (requirements.iter())
            .find(|it| it["key"] == "node.kubernetes.io/instance-type" && it["operator"] == "NotIn")
            .map_or(&[][..], |it| it["values"].as_array().unwrap());
        for machine in machines.iter().filter(|machine| machine.is_nitro || !only_nitro) {
            let (pods, room) = (pods_in_pool(&assembly, "a", machine), mode.room(machine, 0));
            let launches = !left_out.contains(&json!(machine.name));
            assert_eq!(pods <= room, launches, "{} under {mode:?}: {pods} of {room}", machine.name);
        }
    }
}
