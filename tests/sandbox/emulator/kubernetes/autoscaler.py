"""Stands in for the Cluster Autoscaler as it grows a group that has no node to go by."""

from emulator import iam
from emulator.autoscaling import groups
from emulator.documents import Json, dig, tag_map
from emulator.ec2 import catalogue
from emulator.eks.model import Cluster
from emulator.kubernetes import fitting, node_objects, objects, pod_credentials
from emulator.kubernetes.nodes import TAINT_EFFECTS
from emulator.state import Region

PREFIX = "k8s.io/cluster-autoscaler"
NAMES = ("cluster-autoscaler", "aws-cluster-autoscaler")


def reconcile(region: Region, cluster: Cluster) -> None:
    pods = cluster.plane.pods.all()
    roles = [
        role
        for pod in pods
        if objects.labels(pod).get("app.kubernetes.io/name") in NAMES and objects.is_ready(pod)
        if (role := pod_credentials.any_role(region, cluster, pod))
    ]
    if not any(iam.allows(region, role, "autoscaling:SetDesiredCapacity") for role in roles):
        return
    found = [
        group
        for group in region.auto_scaling_groups.values()
        if {f"{PREFIX}/enabled", f"{PREFIX}/{cluster.name}"} <= tag_map(group["Tags"]).keys()
    ]
    for pod in filter(objects.is_unschedulable, pods):
        suitable = [group for group in found if _would_take(region, cluster, group, pod)]
        # A node that is on its way will do.
        if objects.is_daemon(pod) or any(group["DesiredCapacity"] for group in suitable):
            continue
        if group := next((group for group in suitable if group["MaxSize"]), None):
            groups.update(region, group, {"DesiredCapacity": 1})


def _would_take(region: Region, cluster: Cluster, group: Json, pod: Json) -> bool:
    """It pictures a node from the type, the tags and a managed group's own settings. It never
    reads user data."""
    tags = tag_map(group["Tags"])

    def hints(kind: str) -> dict[str, str]:
        start = f"{PREFIX}/node-template/{kind}/"
        return {key.removeprefix(start): tags[key] for key in tags if key.startswith(start)}

    details = catalogue.instance_type(region, groups.first_type(region, group))
    managed = cluster.nodegroups.get(tags.get("eks:nodegroup-name", ""))
    labels = node_objects.machine_labels(region.name, details, group["AvailabilityZones"][0])
    labels |= hints("label") | dig(managed, "labels", {})
    taints = [
        taint | {"effect": TAINT_EFFECTS[taint["effect"]]} for taint in dig(managed, "taints", [])
    ]
    for key, hint in hints("taint").items():
        value, _, effect = hint.partition(":")
        if effect in TAINT_EFFECTS.values():
            taints.append({"key": key, "value": value, "effect": effect})
    capacity = {
        "cpu": str(details["VCpuInfo"]["DefaultVCpus"]),
        "memory": f"{details['MemoryInfo']['SizeInMiB']}Mi",
        "nvidia.com/gpu": str(catalogue.nvidia_gpus(details)),
    }
    return fitting.fits(pod, labels, taints, capacity | hints("resources"))
