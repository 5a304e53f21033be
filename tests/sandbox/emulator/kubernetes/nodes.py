"""Stands in for each instance's kubelet as it registers its Node and reports on it."""

import re
import time
from dataclasses import dataclass, field, replace

from emulator import iam
from emulator.documents import Json, dig, tag_map, values_at
from emulator.ec2 import catalogue, instances
from emulator.eks import addons, custom_networking
from emulator.eks.model import Cluster
from emulator.errors import AwsError
from emulator.kubernetes import (
    joining,
    node_objects,
    node_settings,
    objects,
    pod_credentials,
    user_data,
)
from emulator.kubernetes.user_data import BootError, Bootstrap
from emulator.state import Region

NOT_READY_TAINT = {"key": "node.kubernetes.io/not-ready", "effect": "NoSchedule"}
CNI_STARTING = "cni plugin not initialized"
NETWORK_PLUGINS = ("aws-node", "cilium", "calico-node")
VPC_CNI_ACTIONS = ("ec2:DescribeNetworkInterfaces", "ec2:DescribeSecurityGroups")
TRUNK_ACTIONS = ("ec2:AttachNetworkInterface", "ec2:CreateNetworkInterfacePermission")
BRANCH_INTERFACES = 9
TAINT_EFFECTS = {
    "NO_SCHEDULE": "NoSchedule",
    "NO_EXECUTE": "NoExecute",
    "PREFER_NO_SCHEDULE": "PreferNoSchedule",
}
# How long a node that was cut off can stay Ready. To follow its routes on every pass is costly.
HEARTBEAT_SECONDS = 1


@dataclass
class Machine:
    instance: Json
    name: str
    bootstrap: Bootstrap
    # A problem that only a new instance can be rid of.
    boot_problem: str | None = None
    registered: bool = False
    sound_until: float = 0
    has_added_settings: bool = False
    group_labels: dict[str, str] = field(default_factory=dict)
    group_taints: list[Json] = field(default_factory=list)


class Nodes:
    def __init__(self, region: Region, cluster: Cluster) -> None:
        self._region, self._cluster, self._plane = region, cluster, cluster.plane
        self._machines: dict[str, Machine | None] = {}
        self._cni_values: Json = {}
        self._eni_configs: list[Json] = []

    def reconcile(self) -> None:
        self._cni_values = addons.configuration(self._cluster.addons.get("vpc-cni", {}))
        if custom_networking.is_on(self._cni_values):
            self._eni_configs = self._plane.api.items(custom_networking.CONFIGS)
        for instance in self._region.ec2.instances.where(VpcId=self._cluster.network["vpcId"]):
            if (
                instance["InstanceId"] not in self._machines
                and instances.state_of(instance) == "running"
            ):
                self._machines[instance["InstanceId"]] = self._boot(instance)
        for instance_id, machine in list(self._machines.items()):
            if machine is None:
                continue
            if instances.state_of(machine.instance) == "running":
                self._tend(machine)
            else:
                self._plane.api.delete(f"/api/v1/nodes/{machine.name}")
                del self._machines[instance_id]

    def _nodegroup(self, instance: Json) -> Json:
        return self._cluster.nodegroups.get(
            tag_map(instance["Tags"]).get("eks:nodegroup-name", ""), {}
        )

    def _boot(self, instance: Json) -> Machine | None:
        """Reads the user data, and returns nothing for an instance meant for something else."""
        cluster = self._cluster
        machine = Machine(instance, instance["PrivateDnsName"], Bootstrap())
        try:
            machine.bootstrap = user_data.parse(
                instance["Software"]["Family"], instance["UserData"]
            )
        except BootError as error:
            machine.boot_problem = str(error)
        else:
            machine.boot_problem = next(joining.boot_problems(instance, machine.bootstrap), None)
        tagged = f"kubernetes.io/cluster/{cluster.name}" in tag_map(instance["Tags"])
        if not tagged and machine.bootstrap.cluster_name != cluster.name:
            return None
        # Karpenter, and EKS for an image of its own choosing, add the settings for joining.
        added = instance.get("AddedBootstrap")
        if added or self._nodegroup(instance).get("amiType", "CUSTOM") != "CUSTOM":
            # In a managed group, the user's Bottlerocket settings win over EKS's.
            own_endpoint = (
                None if added else dig(machine.bootstrap.settings, "kubernetes.api-server")
            )
            added, machine.has_added_settings = added or Bootstrap(), True
            machine.bootstrap = replace(
                machine.bootstrap,
                cluster_name=cluster.name,
                endpoint=own_endpoint or cluster.plane.endpoint,
                service_cidr=cluster.service_cidr,
                max_pods=added.max_pods or machine.bootstrap.max_pods,
            )
        return machine

    def _tend(self, machine: Machine) -> None:
        instance = machine.instance
        if machine.has_added_settings:
            # EKS and Karpenter would replace such a node when the authority changes.
            authority = self._plane.trust.encoded
            machine.bootstrap = replace(machine.bootstrap, certificate_authority=authority)
        problem = machine.boot_problem or self._join_problem(machine)
        if node := self._plane.nodes.get(machine.name):
            problem = problem or self._network_plugin_problem(instance, machine.name)
            instance["JoinProblem"] = None if problem == CNI_STARTING else problem
            self._report(machine, node, problem)
            return
        instance["JoinProblem"] = problem
        if not problem and not machine.registered:
            try:
                self._plane.api.create(self._node(machine))
                machine.registered = True
            except AwsError as error:
                machine.boot_problem = f"the API server refused the node: {error.message}"

    def _join_problem(self, machine: Machine) -> str | None:
        if time.monotonic() < machine.sound_until:
            return None
        found = joining.problems(self._region, self._cluster, machine.instance, machine.bootstrap)
        problem = next(found, None)
        if not problem and machine.registered:
            machine.sound_until = time.monotonic() + HEARTBEAT_SECONDS
        return problem

    def _node(self, machine: Machine) -> Json:
        instance, bootstrap = machine.instance, machine.bootstrap
        software, zone = instance["Software"], instance["Placement"]["AvailabilityZone"]
        details = catalogue.instance_type(self._region, instance["InstanceType"])
        os = "windows" if software["Family"] == "windows" else "linux"
        labels = bootstrap.labels | node_objects.machine_labels(
            self._region.name, details, zone, os
        )
        labels["topology.k8s.aws/zone-id"] = instance["Placement"]["AvailabilityZoneId"]
        machine.group_labels, machine.group_taints = self._group_settings(instance)
        claim = instance.get("Claim", {})
        node = node_objects.node(
            machine.name,
            f"aws:///{zone}/{instance['InstanceId']}",
            labels | machine.group_labels | dig(claim, "metadata.labels", {}),
            _distinct(
                bootstrap.taints
                + machine.group_taints
                + values_at(claim, "spec.taints")
                + values_at(claim, "spec.startupTaints")
            ),
            node_objects.capacity(details, bootstrap.max_pods, _huge_pages(instance, bootstrap)),
            instance["PrivateIpAddress"],
            software["KubernetesVersion"] or self._cluster.record["version"],
            software["Family"],
        )
        node["metadata"]["finalizers"] = dig(claim, "metadata.finalizers", [])
        return node

    def _group_settings(self, instance: Json) -> tuple[dict[str, str], list[Json]]:
        if not (group := self._nodegroup(instance)):
            return {}, []
        labels = group["labels"] | {
            "eks.amazonaws.com/nodegroup": group["nodegroupName"],
            "eks.amazonaws.com/nodegroup-image": instance["ImageId"],
            "eks.amazonaws.com/capacityType": group["capacityType"],
        }
        return labels, [
            taint | {"effect": TAINT_EFFECTS[taint["effect"]]} for taint in group["taints"]
        ]

    def _pods_on(self, name: str) -> list[Json]:
        return [pod for pod in self._plane.pods.all() if pod["spec"].get("nodeName") == name]

    def _network_plugin_problem(self, instance: Json, name: str) -> str | None:
        if joining.is_auto_mode(instance) or instance["Software"]["Family"] == "windows":
            return None
        for pod in filter(objects.is_ready, self._pods_on(name)):
            if objects.name_of(pod).startswith(NETWORK_PLUGINS):
                is_vpc_cni = objects.name_of(pod).startswith("aws-node")
                return self._vpc_cni_problem(instance, pod) if is_vpc_cni else None
        is_coming = "vpc-cni" in {*self._cluster.addons, *self._cluster.bootstrap_addons}
        return CNI_STARTING if is_coming else "cni plugin not initialized: none is installed"

    def _vpc_cni_problem(self, instance: Json, pod: Json) -> str | None:
        region, cluster = self._region, self._cluster
        role = pod_credentials.own_role(region, cluster, pod) or joining.role_of(region, instance)
        assign = "ec2:AssignIpv6Addresses" if cluster.is_ipv6 else "ec2:AssignPrivateIpAddresses"
        for action in (assign, *VPC_CNI_ACTIONS):
            if not (role and iam.allows(region, role, action)):
                return f"cni plugin not initialized: aws-node is not allowed {action}"
        if not custom_networking.is_on(self._cni_values):
            return None
        node = pod_credentials.node_of(cluster, pod)
        found = custom_networking.problem(
            region, self._cni_values, self._eni_configs, node, instance
        )
        return found and f"cni plugin not initialized: {found}"

    def _has_trunk(self, instance: Json) -> bool:
        """Whether EKS, as the cluster's role, can give the node an interface for pods' own."""
        if dig(self._cni_values, "env.ENABLE_POD_ENI") != "true" or re.match(
            r"t\d", instance["InstanceType"]
        ):
            return False
        role = iam.find_role(self._region, self._cluster.record["roleArn"])
        return role is not None and all(iam.allows(self._region, role, a) for a in TRUNK_ACTIONS)

    def _devices(self, instance: Json, name: str) -> dict[str, str]:
        """Devices count only once something on the node advertises them."""
        details, software = (
            catalogue.instance_type(self._region, instance["InstanceType"]),
            instance["Software"],
        )
        plugins = " ".join(
            objects.name_of(pod) for pod in self._pods_on(name) if objects.is_ready(pod)
        )
        auto, bottlerocket = joining.is_auto_mode(instance), software["Family"] == "bottlerocket"
        has_driver = auto or "nvidia" in software["Variant"]
        counts = {
            "nvidia.com/gpu": catalogue.nvidia_gpus(details)
            * (has_driver and (bottlerocket or "nvidia" in plugins)),
            "aws.amazon.com/neuron": catalogue.neuron_devices(details)
            * (auto or "neuron" in plugins),
            "vpc.amazonaws.com/efa": instances.efa_count(instance) * (auto or "efa" in plugins),
            "vpc.amazonaws.com/pod-eni": BRANCH_INTERFACES * self._has_trunk(instance),
        }
        return {resource: str(count) for resource, count in counts.items() if count}

    def _report(self, machine: Machine, node: Json, problem: str | None) -> None:
        api, devices = self._plane.api, self._devices(machine.instance, machine.name)
        labels, taints = self._group_settings(machine.instance)
        present = dig(node, "spec.taints", [])
        withdrawn = [
            NOT_READY_TAINT,
            *(taint for taint in machine.group_taints if taint not in taints),
        ]
        wanted = [taint for taint in present if _identity(taint) not in map(_identity, withdrawn)]
        wanted += [taint for taint in taints if taint not in machine.group_taints]
        wanted = _distinct(wanted + ([NOT_READY_TAINT] if problem else []))
        if sorted(map(_identity, wanted)) != sorted(map(_identity, present)) or (
            labels,
            taints,
        ) != (machine.group_labels, machine.group_taints):
            relabelled = dict.fromkeys(machine.group_labels) | labels
            if not (
                patched := api.patch(
                    node, {"metadata": {"labels": relabelled}, "spec": {"taints": wanted}}
                )
            ):
                return
            node, machine.group_labels, machine.group_taints = patched, labels, taints
        reported = objects.condition_of(node, "Ready").get("message") or None
        if reported != problem or not devices.items() <= node["status"]["capacity"].items():
            ready = objects.condition("Ready", problem, "KubeletNotReady")
            status = {"conditions": [ready], "capacity": devices, "allocatable": devices}
            api.patch(node, {"status": status}, "/status")


def _huge_pages(instance: Json, bootstrap: Bootstrap) -> int:
    """Bottlerocket reserves only what it is told to. Elsewhere the EFA installer does it."""
    is_told = instance["Software"]["Family"] == "bottlerocket" and not joining.is_auto_mode(
        instance
    )
    if is_told and (pages := node_settings.huge_pages(bootstrap.settings)) is not None:
        return pages
    return node_objects.EFA_HUGE_PAGES if instances.efa_count(instance) else 0


def _identity(taint: Json) -> tuple[str, str]:
    return taint["key"], taint["effect"]


def _distinct(taints: list[Json]) -> list[Json]:
    return list({_identity(taint): taint for taint in taints}.values())
