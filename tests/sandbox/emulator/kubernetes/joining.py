"""Decides whether an instance could really join a cluster."""

import re
from collections.abc import Iterator
from ipaddress import ip_network

import yaml

from emulator import iam
from emulator.documents import Json, dig, tag_map, values_at
from emulator.ec2 import network, security_groups
from emulator.eks import access, nodegroup_launch, versions
from emulator.eks.model import Cluster, minor_of
from emulator.kubernetes import node_settings
from emulator.kubernetes.user_data import Bootstrap
from emulator.state import Region

RESERVED_LABEL = re.compile(r"([^/]*\.)?(kubernetes|k8s)\.io/.*")
KUBELET_LABEL = re.compile(
    r"([^/]*\.)?(kubelet|node)\.kubernetes\.io/.*|kubernetes\.io/(hostname|arch|os)"
    r"|(topology|failure-domain\.beta)\.kubernetes\.io/(zone|region)"
    r"|beta\.kubernetes\.io/(arch|os|instance-type)"
)
# Where a node gets its own name, and the images of its first pods.
NODE_SERVICES = ("ec2", "ecr.api", "ecr.dkr", "s3")
LAST_BOTTLEROCKET_WITHOUT_G7 = (1, 62, 1)


def problems(
    region: Region, cluster: Cluster, instance: Json, bootstrap: Bootstrap
) -> Iterator[str]:
    yield from _setting_problems(cluster, bootstrap)
    yield from _image_problems(cluster, instance)
    yield from _identity_problems(region, cluster, instance)
    yield from _network_problems(region, cluster, instance)


def boot_problems(instance: Json, bootstrap: Bootstrap) -> Iterator[str]:
    """What is settled once the instance has read its user data."""
    yield from node_settings.bottlerocket_problems(
        bootstrap.settings, through_karpenter="Claim" in instance
    )
    yield from node_settings.kubelet_problems(bootstrap.kubelet)
    software = instance["Software"]
    if (
        instance["InstanceType"].startswith("g7.")
        and software["Family"] == "bottlerocket"
        and "nvidia" in software["Variant"]
        and (release := software.get("Release"))
        and tuple(map(int, release.split("."))) <= LAST_BOTTLEROCKET_WITHOUT_G7
    ):
        yield f"Bottlerocket {release} does not boot on {instance['InstanceType']}: no GPU driver"


def role_of(region: Region, instance: Json) -> Json | None:
    profile = iam.find_instance_profile(region, instance["IamInstanceProfile"] or {})
    return next(map(region.cloud.iam.roles.get, dig(profile, "Roles", [])), None)


def is_auto_mode(instance: Json) -> bool:
    return "ManagedFor" in instance


def _setting_problems(cluster: Cluster, bootstrap: Bootstrap) -> Iterator[str]:
    for name, given, right in (
        ("name", bootstrap.cluster_name, cluster.name),
        ("id", bootstrap.cluster_id or cluster.name, cluster.audience),
        ("endpoint", bootstrap.endpoint, cluster.plane.endpoint),
    ):
        if given != right:
            yield f"the user data gives {'the wrong' if given else 'no'} cluster {name}"
    authority = bootstrap.certificate_authority
    if not cluster.plane.trust.is_trusted_by(authority or ""):
        which = "the wrong" if authority else "no"
        yield f"the user data gives {which} cluster certificate authority"
    if bootstrap.service_cidr not in (None, cluster.service_cidr):
        yield (
            f"the user data gives the service CIDR {bootstrap.service_cidr!r}, not "
            f"{cluster.service_cidr}"
        )
    dns = str(ip_network(cluster.service_cidr)[10])
    # A link-local address is a node's own DNS cache.
    if bootstrap.dns_addresses and not any(
        a == dns or a.startswith("169.254.") for a in bootstrap.dns_addresses
    ):
        yield f"the user data gives the cluster DNS {bootstrap.dns_addresses}, not {dns}"
    for key in bootstrap.labels:
        if RESERVED_LABEL.fullmatch(key) and not KUBELET_LABEL.fullmatch(key):
            yield f"a kubelet may not set the label {key}"


def _image_problems(cluster: Cluster, instance: Json) -> Iterator[str]:
    version = instance["Software"]["KubernetesVersion"]
    if version and not 0 <= cluster.minor - minor_of(version) <= versions.KUBELET_SKEW:
        yield (
            f"the image's kubelet {version} does not go with Kubernetes {cluster.record['version']}"
        )
    if cluster.is_ipv6 and instance["Software"]["Family"] == "windows":
        yield "Windows nodes cannot join an IPv6 cluster"


def _identity_problems(region: Region, cluster: Cluster, instance: Json) -> Iterator[str]:
    role = role_of(region, instance)
    if role is None or not nodegroup_launch.is_assumable_by_ec2(region, role):
        yield "the instance has no role that EC2 may assume"
        return
    name, auto = role["RoleName"], is_auto_mode(instance)
    for action in (
        "ecr:BatchGetImage",
        "eks-auth:AssumeRoleForPodIdentity" if auto else "ec2:DescribeInstances",
    ):
        if not iam.allows(region, role, action):
            yield f"the role {name} is not allowed {action}"
    kind = (
        "EC2"
        if auto
        else "EC2_WINDOWS"
        if instance["Software"]["Family"] == "windows"
        else "EC2_LINUX"
    )
    entry = access.entry_for(cluster, role["Arn"])
    if not cluster.has_access_api:
        if not _is_mapped_as_node(cluster, role["Arn"]):
            yield f"aws-auth does not map the role {name} as a node"
    elif entry is None or entry["type"] != kind:
        yield f"the role {name} has no access entry of type {kind}"
    elif auto and "AmazonEKSAutoNodePolicy" not in entry["policies"]:
        yield f"the access entry of {name} lacks AmazonEKSAutoNodePolicy"
    if f"kubernetes.io/cluster/{cluster.name}" not in tag_map(instance["Tags"]):
        yield f"the instance is not tagged kubernetes.io/cluster/{cluster.name}"


def _is_mapped_as_node(cluster: Cluster, arn: str) -> bool:
    config = cluster.plane.api.get("/api/v1/namespaces/kube-system/configmaps/aws-auth")
    return any(
        mapping.get("rolearn") == iam.without_path(arn)
        and mapping.get("username") == "system:node:{{EC2PrivateDNSName}}"
        and "system:nodes" in mapping.get("groups", [])
        for mapping in yaml.safe_load(dig(config, "data.mapRoles", "[]"))
    )


def _network_problems(region: Region, cluster: Cluster, instance: Json) -> Iterator[str]:
    primary = instance["NetworkInterfaces"][0]
    yield from interface_problems(region, cluster, primary, NODE_SERVICES)
    if (
        cluster.is_ipv6
        and not region.ec2.subnets[primary["SubnetId"]]["AssignIpv6AddressOnCreation"]
    ):
        yield "the subnet gives the instance no IPv6 address"
    if cluster.is_ipv6 and instance.get("IsForIpv4"):
        yield "Karpenter set it up for IPv4, as there was no kube-dns Service when it started"
    # On AWS such a node joins, and only its EFA traffic is lost. That is too quiet for a test.
    for interface in instance["NetworkInterfaces"]:
        groups = values_at(interface, "Groups.GroupId")
        if interface["InterfaceType"] != "interface" and not any(
            security_groups.names_itself_both_ways(region, group) for group in groups
        ):
            yield "an EFA has no security group whose ingress and egress rules both name itself"


def interface_problems(
    region: Region, cluster: Cluster, interface: Json, services: tuple[str, ...]
) -> Iterator[str]:
    if cluster.network["endpointPrivateAccess"]:
        targets = region.ec2.interfaces.where(
            Owner=cluster.network["clusterSecurityGroupId"], VpcId=interface["VpcId"]
        )
        if not any(
            security_groups.connects(region, interface, target, network.HTTPS) for target in targets
        ):
            yield "the security groups do not let it reach the control plane"
    elif not network.reaches_internet(region, interface):
        yield "the cluster's endpoint is only public, and the subnet has no way out"
    elif "0.0.0.0/0" not in cluster.network["publicAccessCidrs"]:
        yield "the cluster's endpoint is only public, and publicAccessCidrs shuts the node out"
    for service in services:
        if not network.reaches_service(region, interface, service):
            yield f"it has no way to {service}: no NAT gateway, public address or open endpoint"
