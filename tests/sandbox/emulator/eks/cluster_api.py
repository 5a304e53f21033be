"""The life of a control plane."""

import copy
import secrets
import traceback
import uuid
from contextlib import suppress
from functools import partial

from emulator import turns
from emulator.documents import Json, merged, now, pick
from emulator.ec2 import network, security_groups
from emulator.eks import access, addons, authorities, auto_mode, clusters, versions
from emulator.eks.cluster_checks import check_cluster, check_transition, subnets_of
from emulator.eks.model import Cluster, service_cidr_of
from emulator.errors import AwsError, invalid_parameter
from emulator.identity import caller
from emulator.kubernetes import simulation, webhooks
from emulator.kubernetes.api_server import USUAL_SERVICE_CIDR
from emulator.kubernetes.control_plane import ControlPlane
from emulator.kubernetes.relay import Network
from emulator.operations import operation
from emulator.state import Region

KIND = "AWS::EKS::Cluster"
DEFAULTS: Json = {
    "version": versions.DEFAULT_VERSION,
    "platformVersion": "eks.1",
    "accessConfig": {
        "authenticationMode": "CONFIG_MAP",
        "bootstrapClusterCreatorAdminPermissions": True,
    },
    "bootstrapSelfManagedAddons": True,
    "controlPlaneScalingConfig": {"tier": "standard"},
    "deletionProtection": False,
    "kubernetesNetworkConfig": {"ipFamily": "ipv4"},
    "resourcesVpcConfig": {
        "endpointPublicAccess": True,
        "endpointPrivateAccess": False,
        "publicAccessCidrs": ["0.0.0.0/0"],
        "securityGroupIds": [],
    },
    "upgradePolicy": {"supportType": "EXTENDED"},
}


@operation("eks")
def create_cluster(region: Region, request: Json) -> Json:
    name = request["name"]
    if any(cluster.name == name for cluster in clusters.visible(region)):
        raise clusters.in_use(f"Cluster already exists with name: {name}")
    record = merged(copy.deepcopy(DEFAULTS), {"tags": {}} | request)
    versions.check_supported(record["version"])
    check_cluster(region, record)

    vpc = region.ec2.vpcs[subnets_of(region, record)[0]["VpcId"]]
    record["resourcesVpcConfig"]["vpcId"] = vpc["VpcId"]
    services = record["kubernetesNetworkConfig"]
    if services["ipFamily"] == "ipv6":
        services["serviceIpv6Cidr"] = f"fd{secrets.token_hex(1)}:1:1::/108"
    else:
        default = USUAL_SERVICE_CIDR if vpc["CidrBlock"].startswith("10.") else "10.100.0.0/16"
        services.setdefault("serviceIpv4Cidr", default)
    record |= {
        "arn": region.arn("eks", f"cluster/{name}"),
        "createdAt": now(),
        "status": "CREATING",
    }

    if "outpostConfig" in record:
        record["id"] = str(uuid.uuid4())

    key = secrets.token_hex(16).upper()
    service_cidr = service_cidr_of(record)
    lent = region.cloud.spare_servers.pop(service_cidr, None)
    plane = ControlPlane(region.cloud.folder / key, service_cidr, lent)
    cluster = Cluster(record, plane, caller().on_prerelease_endpoint)
    region.clusters[key] = cluster
    _create_security_group(region, cluster)
    _place_interfaces(region, cluster)
    access.register_creator(region, cluster)
    turns.spawn(lambda: _start(region, cluster, key))
    return {"cluster": record}


def _create_security_group(region: Region, cluster: Cluster) -> None:
    name = f"eks-cluster-sg-{cluster.name}-{secrets.randbelow(10**9)}"
    tags = {
        "Name": name,
        f"kubernetes.io/cluster/{cluster.name}": "owned",
        "aws:eks:cluster-name": cluster.name,
    }
    description = "EKS created security group applied to the control plane and managed workloads."
    group_id = security_groups.create(region, cluster.network["vpcId"], name, description, tags)[
        "GroupId"
    ]
    security_groups.authorize(
        region, group_id, {"IpProtocol": "-1", "SourceSecurityGroupId": group_id}, egress=False
    )
    cluster.network["clusterSecurityGroupId"] = group_id


def _place_interfaces(region: Region, cluster: Cluster) -> None:
    owner = cluster.network["clusterSecurityGroupId"]
    network.release_interfaces(region, owner)
    for subnet_id in cluster.network["subnetIds"]:
        groups = [owner, *cluster.network["securityGroupIds"]]
        network.create_interface(
            region, subnet_id, groups, f"Amazon EKS {cluster.name}", owner=owner
        )


def _ensure_log_group(region: Region, cluster: Cluster) -> None:
    """EKS makes the group if it is missing, and never deletes it."""
    if clusters.enabled_logs(cluster.record, {}):
        region.of_type("AWS::Logs::LogGroup").setdefault(f"/aws/eks/{cluster.name}/cluster", {})


def _start(region: Region, cluster: Cluster, key: str) -> None:
    is_due, record = region.cloud.timing.timer(KIND, "create"), cluster.record
    issuer = f"https://oidc.eks.{region.name}.{region.domain}/id/{key}"

    def is_reachable() -> bool:
        return cluster.network["endpointPublicAccess"] or region.cloud.private_endpoints_reachable

    try:
        cluster.plane.start(
            partial(webhooks.respond, region, cluster),
            Network(is_reachable, lambda: region.cloud.faults.cuts_kubernetes()),
        )
        webhooks.register(cluster)
        addons.install_bootstrap_copies(region, cluster)
        auto_mode.apply(region, cluster)
    except Exception as error:
        traceback.print_exc()
        record.update(
            status="FAILED", health={"issues": [{"code": "InternalFailure", "message": str(error)}]}
        )
        return
    _ensure_log_group(region, cluster)
    turns.spawn(lambda: simulation.run(region, cluster))
    turns.wait_until(is_due)
    record |= {
        "status": "ACTIVE",
        "endpoint": cluster.plane.endpoint,
        "identity": None if cluster.is_local else {"oidc": {"issuer": issuer}},
        "health": {"issues": []},
    }
    authorities.record_first(cluster)


@operation("eks")
def describe_cluster(region: Region, request: Json) -> Json:
    return {"cluster": clusters.require(region, request["name"]).record}


@operation("eks")
def list_clusters(region: Region, request: Json) -> Json:
    return {"clusters": [cluster.name for cluster in clusters.visible(region)]}


@operation("eks")
def update_cluster_config(region: Region, request: Json) -> Json:
    cluster = clusters.require(region, request["name"])
    changes = clusters.config_changes(cluster.record, request)
    if not changes:
        raise invalid_parameter("No changes needed for the cluster config provided")
    if len(changes) > 1:
        raise invalid_parameter("Only one type of update can be allowed.")
    ((kind, change),) = changes.items()
    if kind == "LoggingUpdate":
        types = sorted(clusters.enabled_logs(cluster.record, change["logging"]))
        change = {"logging": {"clusterLogging": [{"types": types, "enabled": True}]}}
    wanted = merged(cluster.record, change)
    if kind == "AutoModeUpdate":
        wanted["computeConfig"] = change.get("computeConfig", {})
    check_transition(region, cluster.record, wanted)
    check_cluster(region, wanted)

    def apply() -> None:
        region.cloud.timing.pause(KIND, "update")
        cluster.record |= pick(wanted, *change)
        _place_interfaces(region, cluster)
        _ensure_log_group(region, cluster)
        if kind == "AutoModeUpdate":
            auto_mode.apply(region, cluster)

    return clusters.start_update(cluster, cluster.record, kind, apply)


@operation("eks")
def delete_cluster(region: Region, request: Json) -> Json:
    cluster = clusters.require(region, request["name"])
    record = cluster.record
    if record["deletionProtection"]:
        raise AwsError("InvalidRequestException", "The cluster has deletion protection enabled.")
    if cluster.nodegroups:
        raise clusters.in_use("Cluster has nodegroups attached")
    if cluster.fargate_profiles:
        raise clusters.in_use("Cluster has Fargate profiles attached")
    if cluster.capabilities:
        raise clusters.in_use("Cluster has capabilities attached")
    if record["status"] in ("CREATING", "UPDATING"):
        raise clusters.in_use(f"Cannot delete because the cluster is {record['status']}")
    if record["status"] != "DELETING":
        record["status"] = "DELETING"
        turns.spawn(lambda: _delete(region, cluster))
    return {"cluster": record}


def _delete(region: Region, cluster: Cluster) -> None:
    region.cloud.timing.pause(KIND, "delete")
    cluster.plane.stop()
    auto_mode.remove_instances(region, cluster)
    group_id = cluster.network["clusterSecurityGroupId"]
    network.release_interfaces(region, group_id)
    # A group that something still uses is left behind, without a word.
    with suppress(AwsError):
        security_groups.delete(region, group_id)
    region.clusters = {key: other for key, other in region.clusters.items() if other is not cluster}
    cluster.record["status"] = "DELETED"
