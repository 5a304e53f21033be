"""Stands in for the kubelet as it runs the pods that the real scheduler has placed."""

import re

from emulator import iam
from emulator.documents import Json, dig, values_at
from emulator.ec2 import catalogue, instances, network
from emulator.eks import addons, versions
from emulator.eks.addons import ADDON_LABEL
from emulator.eks.model import Cluster
from emulator.kubernetes import (
    balancer_controller,
    joining,
    mounts,
    objects,
    pod_addresses,
    pod_credentials,
)
from emulator.state import Region

PRIVATE_REGISTRY = re.compile(r"\d{12}\.dkr\.ecr\.")
UNRESOLVABLE_REGISTRY = re.compile(r"[^/]*\.invalid[:/]")
KARPENTER_ACTIONS = (
    *("ec2:CreateFleet", "ec2:CreateLaunchTemplate", "ec2:CreateTags", "ec2:DescribeInstances"),
    *("ec2:DescribeInstanceTypes", "ec2:DescribeSubnets", "ec2:RunInstances"),
    *("ec2:TerminateInstances", "iam:PassRole", "ssm:GetParameter"),
)


def reconcile(region: Region, cluster: Cluster) -> None:
    api = cluster.plane.api
    for pod in cluster.plane.pods.all():
        if not (node_name := pod["spec"].get("nodeName")):
            continue
        node = cluster.plane.nodes.get(node_name)
        if objects.is_deleting(pod) or (node is None and not api.get(f"/api/v1/nodes/{node_name}")):
            if dig(pod, "metadata.deletionGracePeriodSeconds") != 0:
                api.delete(
                    objects.path_of(pod),
                    gracePeriodSeconds=0,
                    preconditions={"uid": pod["metadata"]["uid"]},
                )
        elif node and not objects.is_ready(pod) and not objects.is_finished(pod):
            reason, message = _obstacle(region, cluster, pod, node) or (None, None)
            if message is None or message != objects.why_waiting(pod):
                api.patch(pod, {"status": _status(pod, reason, message)}, "/status")


def is_karpenter(pod: Json) -> bool:
    return objects.labels(pod).get("app.kubernetes.io/name") == "karpenter"


def reads_overlays(pod: Json) -> bool:
    return is_karpenter(pod) and any(
        item["name"] == "FEATURE_GATES" and "NodeOverlay=true" in item.get("value", "")
        for item in values_at(pod, "spec.containers.env")
    )


def karpenter_problem(region: Region, cluster: Cluster, pod: Json) -> str | None:
    """Why Karpenter's controller would crash, or could do nothing."""
    settings = {item["name"]: item.get("value") for item in values_at(pod, "spec.containers.env")}
    if settings.get("CLUSTER_NAME") != cluster.name:
        return "settings.clusterName does not name this cluster"
    queues = [url.rpartition("/")[2] for url in region.of_type("AWS::SQS::Queue")]
    if (queue := settings.get("INTERRUPTION_QUEUE")) and queue not in queues:
        return f"the interruption queue {queue} does not exist"
    role = pod_credentials.own_role(region, cluster, pod)
    if role is None:
        return "it has no AWS credentials, by Pod Identity or by IRSA"
    for action in KARPENTER_ACTIONS:
        if not iam.allows(region, role, action):
            return f"its role is not allowed {action}"
    interface = pod_credentials.interface_of(region, cluster, pod)
    for service in ("ec2", "ssm", "sqs") if queue else ("ec2", "ssm"):
        if interface and not network.reaches_service(region, interface, service):
            return f"it has no way to {service}"
    return None


def _obstacle(region: Region, cluster: Cluster, pod: Json, node: Json) -> tuple[str, str] | None:
    if not pod["spec"].get("hostNetwork") and not objects.is_ready(node):
        return "ContainerCreating", "the node's network is not ready"
    if problem := mounts.problem(region, cluster, pod) or _address_problem(region, cluster, pod):
        return "ContainerCreating", problem
    interface = pod_credentials.interface_of(region, cluster, pod)
    online = interface is None or network.reaches_internet(region, interface)
    for image in values_at(pod, "spec.containers.image"):
        if UNRESOLVABLE_REGISTRY.match(image) or not (online or PRIVATE_REGISTRY.match(image)):
            return (
                "ImagePullBackOff",
                f'Back-off pulling image "{image}": its registry is out of reach',
            )
    problem = _addon_problem(region, cluster, pod) or _efa_plugin_problem(region, cluster, pod)
    if balancer_controller.is_controller(pod):
        problem = balancer_controller.problem(region, cluster, pod)
    if is_karpenter(pod):
        problem = karpenter_problem(region, cluster, pod) or _dns_problem(cluster, pod)
    return ("CrashLoopBackOff", problem) if problem else None


def _instance_of(region: Region, cluster: Cluster, pod: Json) -> Json | None:
    interface = pod_credentials.interface_of(region, cluster, pod)
    return region.ec2.instances.get(dig(interface, "Owner", ""))


def _address_problem(region: Region, cluster: Cluster, pod: Json) -> str | None:
    instance = _instance_of(region, cluster, pod)
    if (
        cluster.is_ipv6
        or "vpc-cni" not in cluster.addons
        or not instance
        or joining.is_auto_mode(instance)
        or instance["Software"]["Family"] == "windows"
    ):
        return None
    values = addons.configuration(cluster.addons["vpc-cni"])
    offered = dig(pod_credentials.node_of(cluster, pod), "status.capacity", {})
    taken = pod_addresses.efa_only_interfaces(instance) + (pod_addresses.POD_ENI in offered)
    if not pod_addresses.are_limited(values, taken):
        return None
    details = catalogue.instance_type(region, instance["InstanceType"])
    addresses = pod_addresses.count(details, values, taken)
    return pod_addresses.problem(pod, cluster.plane.pods.all(), addresses)


def _efa_plugin_problem(region: Region, cluster: Cluster, pod: Json) -> str | None:
    if "efa-k8s-device-plugin" not in objects.name_of(pod):
        return None
    instance = _instance_of(region, cluster, pod)
    return None if instance and instances.efa_count(instance) else "it finds no EFA on the node"


def _dns_problem(cluster: Cluster, pod: Json) -> str | None:
    servers = (
        other
        for other in cluster.plane.pods.all()
        if objects.labels(other).get(ADDON_LABEL) == "coredns"
    )
    if (
        pod["spec"]["dnsPolicy"] == "Default"
        or cluster.is_auto_mode
        or any(map(objects.is_ready, servers))
    ):
        return None
    return "it cannot resolve AWS's endpoints, as CoreDNS is not running"


def _addon_problem(region: Region, cluster: Cluster, pod: Json) -> str | None:
    addon = versions.ADDONS.get(objects.labels(pod).get(ADDON_LABEL, ""))
    if addon is None or addon.needs is None:
        return None
    role = pod_credentials.any_role(region, cluster, pod)
    return (
        None
        if role and iam.allows(region, role, addon.needs)
        else f"it has no role that is allowed {addon.needs}"
    )


def _status(pod: Json, reason: str | None, message: str | None) -> Json:
    moment = objects.timestamp()
    state: Json
    if reason:
        phase, state = "Pending", {"waiting": {"reason": reason, "message": message}}
    elif pod["spec"]["restartPolicy"] == "Always":
        phase, state = "Running", {"running": {"startedAt": moment}}
    else:
        phase, state = (
            "Succeeded",
            {"terminated": {"exitCode": 0, "reason": "Completed", "finishedAt": moment}},
        )
    unready = None if phase == "Running" else message or "the pod has completed"
    return {
        "phase": phase,
        "startTime": moment,
        "conditions": [
            *(objects.condition(kind) for kind in ("PodScheduled", "Initialized")),
            *(
                objects.condition(kind, unready, "ContainersNotReady")
                for kind in ("ContainersReady", "Ready")
            ),
        ],
        "containerStatuses": [
            {
                "name": container["name"],
                "image": container["image"],
                "imageID": "",
                "restartCount": 0,
            }
            | {"ready": not unready, "started": not unready, "state": state}
            for container in pod["spec"]["containers"]
        ],
    }
