"""Stands in for the controllers that give Services and Ingresses a load balancer.

Each balancer has an interface and a security group that no stack owns, and that only deleting
its object removes.
"""

from contextlib import suppress

from emulator.documents import dig
from emulator.ec2 import network, security_groups
from emulator.eks.model import Cluster
from emulator.errors import AwsError
from emulator.kubernetes import objects
from emulator.state import Region

FINALIZERS = {
    "Service": "service.kubernetes.io/load-balancer-cleanup",
    "Ingress": "ingress.k8s.aws/resources",
}


def reconcile(region: Region, cluster: Cluster) -> None:
    api = cluster.plane.api
    for item in cluster.plane.services.all() + cluster.plane.ingresses.all():
        finalizer, name = (
            FINALIZERS[item["kind"]],
            f"a{item['metadata']['uid'].replace('-', '')[:31]}",
        )
        wanted = item["kind"] == "Ingress" or item["spec"].get("type") == "LoadBalancer"
        if not wanted or objects.is_deleting(item):
            if finalizer in dig(item, "metadata.finalizers", []):
                remove(region, name)
                api.set_finalizer(item, finalizer, present=False)
        elif not dig(item, "status.loadBalancer.ingress") and (
            held := api.set_finalizer(item, finalizer, present=True)
        ):
            if not region.ec2.interfaces.where(Owner=name):
                create(region, cluster, name)
            address = {"hostname": f"{name}.{region.name}.elb.invalid"}
            api.patch(held, {"status": {"loadBalancer": {"ingress": [address]}}}, "/status")


def create(region: Region, cluster: Cluster, name: str) -> None:
    tags = {f"kubernetes.io/cluster/{cluster.name}": "owned", "elbv2.k8s.aws/cluster": cluster.name}
    description = "Security group for Kubernetes ELB"
    group_id = security_groups.create(
        region, cluster.network["vpcId"], f"k8s-elb-{name}", description, tags
    )["GroupId"]
    to_nodes = {"IpProtocol": "-1", "SourceSecurityGroupId": group_id}
    security_groups.authorize(
        region, cluster.network["clusterSecurityGroupId"], to_nodes, egress=False
    )
    subnets = [
        subnet["SubnetId"] for subnet in region.ec2.subnets.where(VpcId=cluster.network["vpcId"])
    ]
    subnet_id = max(subnets, key=lambda subnet: network.is_public(region, subnet))
    network.create_interface(region, subnet_id, [group_id], f"ELB {name}", owner=name)


def remove(region: Region, name: str) -> None:
    network.release_interfaces(region, name)
    for group in region.ec2.security_groups.where(GroupName=f"k8s-elb-{name}"):
        security_groups.revoke(
            region, region.ec2.rules.where(ReferencedGroupInfo={"GroupId": group["GroupId"]})
        )
        with suppress(AwsError):
            security_groups.delete(region, group["GroupId"])
