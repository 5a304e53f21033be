"""The nodes that a pool could launch."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from emulator.documents import Json, dig, values_at
from emulator.ec2 import catalogue
from emulator.karpenter.flavors import AUTO_MODE, Flavor
from emulator.karpenter.node_classes import NodeClass
from emulator.kubernetes import fitting, node_objects, objects
from emulator.state import Region

POOL_LABEL = "karpenter.sh/nodepool"
CAPACITY_TYPE = "karpenter.sh/capacity-type"
EFA = "vpc.amazonaws.com/efa"
# Anything smaller is filled by the pods that every node runs.
FEWEST_PODS = 8


@dataclass
class Offering:
    details: Json
    subnet: Json
    reservation: Json | None
    labels: dict[str, str]
    flavor: Flavor
    overlays: list[Json]
    efas: int

    @cached_property
    def capacity(self) -> dict[str, str]:
        # Karpenter knows of huge pages only from an overlay.
        pages = node_objects.EFA_HUGE_PAGES if self.efas and self.flavor is AUTO_MODE else 0
        capacity = node_objects.capacity(self.details, None, pages) | {
            "nvidia.com/gpu": str(catalogue.nvidia_gpus(self.details)),
            "aws.amazon.com/neuron": str(catalogue.neuron_devices(self.details)),
            EFA: str(self.efas),
        }
        for overlay in sorted(self.overlays, key=lambda item: dig(item, "spec.weight", 0)):
            requirements = values_at(overlay, "spec.requirements")
            if all(fitting.satisfies(self.labels, item) for item in requirements):
                capacity |= dig(overlay, "spec.capacity", {})
        return capacity


def offerings(
    region: Region,
    flavor: Flavor,
    pool: Json,
    node_class: NodeClass,
    crowding: dict[str, int],
    overlays: list[Json],
) -> Iterator[Offering]:
    """Smallest first, as size stands in for price, and in the zone with the fewest nodes."""
    requirements = values_at(pool, "spec.template.spec.requirements")
    own = dig(pool, "spec.template.metadata.labels", {}) | {POOL_LABEL: objects.name_of(pool)}
    own |= {objects.COMPUTE_TYPE: "auto"} if flavor is AUTO_MODE else {}
    # A requirement on a label of the user's own gives the node that label.
    for requirement in requirements:
        if requirement["operator"] == "In" and not re.search(
            r"(kubernetes\.io|k8s\.aws|karpenter\.sh|amazonaws\.com)/", requirement["key"]
        ):
            own.setdefault(requirement["key"], requirement["values"][0])
    # Karpenter may take any subnet of a zone, so this takes the one that exposes the node.
    subnets = sorted(
        node_class.subnets,
        key=lambda item: (
            crowding.get(item["AvailabilityZone"], 0),
            not item["MapPublicIpOnLaunch"],
        ),
    )
    offered = {
        zone.name: catalogue.offered_in(region, zone)
        for zone in catalogue.usable_zones(region.name)
    }
    for details in sorted(catalogue.instance_types(region).values(), key=_cost):
        image, efas = node_class.image_for(details), node_class.efas_on(details)
        if image is None or efas is None or node_objects.default_max_pods(details) < FEWEST_PODS:
            continue
        os = "windows" if image["Software"]["Family"] == "windows" else "linux"
        shared = own | _instance_labels(flavor, details)
        for subnet in subnets:
            zone = subnet["AvailabilityZone"]
            if details["InstanceType"] not in offered[zone]:
                continue
            labels = shared | node_objects.machine_labels(region.name, details, zone, os)
            labels["topology.k8s.aws/zone-id"] = subnet["AvailabilityZoneId"]
            for capacity_type, reservation in _capacity_types(node_class, details, zone):
                candidate = labels | {CAPACITY_TYPE: capacity_type}
                if all(fitting.satisfies(candidate, requirement) for requirement in requirements):
                    yield Offering(details, subnet, reservation, candidate, flavor, overlays, efas)


def _cost(details: Json) -> tuple[int, int, int]:
    accelerators = catalogue.nvidia_gpus(details) + catalogue.neuron_devices(details)
    return accelerators, details["VCpuInfo"]["DefaultVCpus"], details["MemoryInfo"]["SizeInMiB"]


def _capacity_types(
    node_class: NodeClass, details: Json, zone: str
) -> Iterator[tuple[str, Json | None]]:
    for reservation in node_class.reservations:
        place = (reservation["InstanceType"], reservation["AvailabilityZone"])
        if place == (details["InstanceType"], zone) and reservation["AvailableInstanceCount"]:
            yield "reserved", reservation
    for capacity_type in ("spot", "on-demand"):
        if capacity_type in details["SupportedUsageClasses"]:
            yield capacity_type, None


def _instance_labels(flavor: Flavor, details: Json) -> dict[str, str]:
    family, _, size = details["InstanceType"].partition(".")
    category, generation, *_ = [*re.split(r"-?(\d+)", family), ""]
    facts = {
        "category": category,
        "family": family,
        "generation": generation,
        "size": size,
        "cpu": details["VCpuInfo"]["DefaultVCpus"],
        "cpu-manufacturer": dig(details, "ProcessorInfo.Manufacturer", "").lower(),
        "memory": details["MemoryInfo"]["SizeInMiB"],
        "hypervisor": details.get("Hypervisor"),
        "local-nvme": dig(details, "InstanceStorageInfo.TotalSizeInGB"),
        "gpu-count": sum(values_at(details, "GpuInfo.Gpus.Count")),
        "gpu-name": "".join(values_at(details, "GpuInfo.Gpus.Name")).lower().replace(" ", "-"),
        "gpu-manufacturer": "".join(values_at(details, "GpuInfo.Gpus.Manufacturer")).lower(),
        "accelerator-count": catalogue.neuron_devices(details),
        "accelerator-manufacturer": "aws" if catalogue.neuron_devices(details) else None,
    }
    return {f"{flavor.group}/instance-{name}": str(value) for name, value in facts.items() if value}
