"""The life of a NodeClaim: launch, registration and termination."""

import secrets

from emulator import iam, kms
from emulator.documents import Json, dig, pick, values_at
from emulator.ec2 import instances
from emulator.eks.model import Cluster
from emulator.karpenter import node_classes
from emulator.karpenter.flavors import AUTO_MODE, Flavor
from emulator.karpenter.leader import Leader
from emulator.karpenter.node_classes import NodeClass
from emulator.karpenter.offerings import CAPACITY_TYPE, POOL_LABEL, Offering
from emulator.kubernetes import (
    draining,
    node_objects,
    objects,
    pod_addresses,
    pod_credentials,
    pods,
)
from emulator.kubernetes.user_data import Bootstrap
from emulator.state import Region

FINALIZER = "karpenter.sh/termination"
INSTANCE_ANNOTATION = "sandbox.eksmith.invalid/instance"
AUTO_MODE_MAX_PODS = 110


def launch(
    region: Region,
    cluster: Cluster,
    leader: Leader,
    pool: Json,
    node_class: NodeClass,
    offering: Offering,
    wants_efa: bool,
) -> Json:
    """Starts an instance, and returns the claim that stands for it."""
    pool_name, flavor = objects.name_of(pool), offering.flavor
    name = f"{pool_name}-{secrets.token_hex(3)}"
    node_classes.check_user_data_size(node_class.spec)
    data = node_classes.launch_data(cluster, node_class, offering.details, wants_efa)
    keys = values_at(data, "BlockDeviceMappings.Ebs.KmsKeyId")
    for key in keys + values_at(node_class.spec, "ephemeralStorage.kmsKeyID"):
        for role in _launching_roles(region, cluster, flavor):
            kms.check_volume_access(region, role, key)
    if offering.reservation:
        target = pick(offering.reservation, "CapacityReservationId")
        data["CapacityReservationSpecification"] = {"CapacityReservationTarget": target}
        if offering.reservation["ReservationType"] == "capacity-block":
            data["InstanceMarketOptions"] = {"MarketType": "capacity-block"}
    elif offering.labels[CAPACITY_TYPE] == "spot":
        data["InstanceMarketOptions"] = {"MarketType": "spot"}
    tags = node_class.spec.get("tags", {}) | {
        f"kubernetes.io/cluster/{cluster.name}": "owned",
        "eks:eks-cluster-name": cluster.name,
        "eks:kubernetes-node-pool-name" if flavor is AUTO_MODE else POOL_LABEL: pool_name,
        "karpenter.sh/nodeclaim": name,
    }
    type_name = offering.details["InstanceType"]
    instance = instances.launch(region, data, type_name, offering.subnet["SubnetId"], tags)

    claim = objects.manifest(
        "karpenter.sh/v1", "NodeClaim", name, spec=dig(pool, "spec.template.spec")
    )
    claim["metadata"] |= {
        "labels": offering.labels,
        "annotations": {INSTANCE_ANNOTATION: instance["InstanceId"]},
        "finalizers": [FINALIZER],
        "ownerReferences": [
            pick(pool, "apiVersion", "kind")
            | pick(pool["metadata"], "name", "uid")
            | {"blockOwnerDeletion": True}
        ],
    }
    instance.update(Claim=claim, Capacity=offering.capacity, IsForIpv4=leader.assumes_ipv4)
    if flavor is AUTO_MODE:
        instance.update(
            ManagedFor=cluster.record["arn"],
            Operator={"Managed": True, "Principal": "eks.amazonaws.com"},
        )
        instance["AddedBootstrap"] = Bootstrap(max_pods=AUTO_MODE_MAX_PODS)
    elif node_class.spec.get("amiFamily") != "Custom":
        taken = leader.reserved_interfaces + pod_addresses.efa_only_interfaces(instance)
        counted = node_objects.default_max_pods(offering.details, taken)
        max_pods = dig(node_class.spec, "kubelet.maxPods", counted)
        instance["AddedBootstrap"] = Bootstrap(max_pods=max_pods)
    cluster.plane.api.create(claim)
    return claim


def _launching_roles(region: Region, cluster: Cluster, flavor: Flavor) -> list[Json]:
    if flavor is AUTO_MODE:
        roles = [iam.find_role(region, cluster.record["roleArn"])]
    else:
        controllers = filter(pods.is_karpenter, cluster.plane.pods.all())
        roles = [pod_credentials.own_role(region, cluster, pod) for pod in controllers]
    return list(filter(None, roles))


def instance_of(region: Region, claim: Json) -> Json | None:
    return region.ec2.instances.get(dig(claim, "metadata.annotations", {}).get(INSTANCE_ANNOTATION))


def node_name(region: Region, claim: Json) -> str:
    return str(
        dig(claim, "status.nodeName") or dig(instance_of(region, claim), "PrivateDnsName", "")
    )


def tend(region: Region, cluster: Cluster, claim: Json) -> None:
    api, instance = cluster.plane.api, instance_of(region, claim)
    node = cluster.plane.nodes.get(node_name(region, claim))
    is_alive = instance is not None and instances.state_of(instance) in ("pending", "running")
    if objects.is_deleting(claim):
        _terminate(region, cluster, claim, instance, node)
    elif instance is None or not is_alive or (node and objects.is_deleting(node)):
        api.delete(objects.path_of(claim))
    else:
        _report(cluster, claim, instance, node)


def _report(cluster: Cluster, claim: Json, instance: Json, node: Json | None) -> None:
    unregistered = (
        None if node else instance.get("JoinProblem") or "Node not registered with cluster"
    )
    unready = None if node and objects.is_ready(node) else unregistered or "Node status is NotReady"
    if objects.condition_of(claim, "Ready").get("message") == (unready or ""):
        return
    problems = {
        "Launched": None,
        "Registered": unregistered,
        "Initialized": unready,
        "Ready": unready,
    }
    status = {
        "providerID": (
            f"aws:///{instance['Placement']['AvailabilityZone']}/{instance['InstanceId']}"
        ),
        "imageID": instance["ImageId"],
        "nodeName": node and objects.name_of(node),
        "conditions": [objects.condition(kind, problem) for kind, problem in problems.items()],
    }
    cluster.plane.api.patch(claim, {"status": status}, "/status")


def _terminate(
    region: Region, cluster: Cluster, claim: Json, instance: Json | None, node: Json | None
) -> None:
    if instance and instances.state_of(instance) != "terminated":
        # Like Karpenter, this waits for ever on a disruption budget.
        running = node is not None and instances.state_of(instance) == "running"
        if not running or draining.drain(cluster.plane, [node_name(region, claim)]) is True:
            instances.terminate(region, instance)
    elif node is None or cluster.plane.api.set_finalizer(node, FINALIZER, present=False):
        cluster.plane.api.set_finalizer(claim, FINALIZER, present=False)
