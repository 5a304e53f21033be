"""What EKS puts into a cluster for Auto Mode, and takes away with it."""

from functools import partial
from pathlib import Path

import yaml

from emulator import turns
from emulator.documents import Json, dig
from emulator.ec2 import instances
from emulator.eks import access
from emulator.eks.model import Cluster
from emulator.errors import AwsError
from emulator.kubernetes import objects
from emulator.state import Region

SANDBOX = Path(__file__).parents[2]
DEFINITIONS = (
    SANDBOX / "charts/karpenter-crd/templates/nodeclaims.yaml",
    SANDBOX / "charts/karpenter-crd/templates/nodepools.yaml",
    Path(__file__).with_name("nodeclasses.yaml"),
)
STORAGE_DRIVER = "ebs.csi.eks.amazonaws.com"
BUILT_IN_POOLS: dict[str, Json] = {
    "general-purpose": {"architectures": ["amd64"], "taints": []},
    "system": {
        "architectures": ["amd64", "arm64"],
        "taints": [{"key": "CriticalAddonsOnly", "effect": "NoSchedule"}],
    },
}


def apply(region: Region, cluster: Cluster) -> None:
    if not cluster.is_auto_mode:
        remove_instances(region, cluster)
        return
    api = cluster.plane.api
    api.apply(objects.csi_driver(STORAGE_DRIVER))
    for path in DEFINITIONS:
        definition = yaml.load(path.read_text(), yaml.CSafeLoader)
        # EKS has its own edition of Karpenter's two, and nothing stops a chart from replacing it.
        definition["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["description"] = "EKS"
        api.apply(definition)
    for kind in (
        "karpenter.sh/v1/nodepools",
        "karpenter.sh/v1/nodeclaims",
        "eks.amazonaws.com/v1/nodeclasses",
    ):
        if not turns.wait_until(partial(api.get, f"/apis/{kind}"), timeout=60):
            raise AwsError("InternalFailure", f"The API server does not serve {kind}.")
    if role := dig(cluster.record, "computeConfig.nodeRoleArn"):
        access.register(region, cluster, role, "EC2", "AmazonEKSAutoNodePolicy")
        spec = {
            "role": role.rpartition("/")[2],
            "subnetSelectorTerms": [{"id": subnet} for subnet in cluster.network["subnetIds"]],
            "securityGroupSelectorTerms": [{"id": cluster.network["clusterSecurityGroupId"]}],
        }
        api.apply(objects.manifest("eks.amazonaws.com/v1", "NodeClass", "default", spec=spec))
    for name in BUILT_IN_POOLS:
        if name in dig(cluster.record, "computeConfig.nodePools", []):
            api.apply(_pool(name))
        else:
            api.delete(objects.path_of(_pool(name)))


def _pool(name: str) -> Json:
    requirements = {
        "karpenter.sh/capacity-type": ["on-demand"],
        "eks.amazonaws.com/instance-category": ["c", "m", "r"],
        "kubernetes.io/arch": BUILT_IN_POOLS[name]["architectures"],
    }
    node = {
        "nodeClassRef": {"group": "eks.amazonaws.com", "kind": "NodeClass", "name": "default"},
        "requirements": [
            {"key": key, "operator": "In", "values": values} for key, values in requirements.items()
        ],
        "taints": BUILT_IN_POOLS[name]["taints"],
    }
    disruption = {"consolidationPolicy": "WhenEmptyOrUnderutilized", "consolidateAfter": "30s"}
    return objects.manifest(
        "karpenter.sh/v1",
        "NodePool",
        name,
        spec={"template": {"spec": node}, "disruption": disruption},
    )


def remove_instances(region: Region, cluster: Cluster) -> None:
    arn = cluster.record["arn"]
    own = region.ec2.instances.where(ManagedFor=arn)
    for instance in own:
        instances.terminate(region, instance)
    turns.wait_until(lambda: all(instances.state_of(instance) == "terminated" for instance in own))
    profiles = region.cloud.iam.instance_profiles
    for name in [name for name, profile in profiles.items() if profile.get("ManagedFor") == arn]:
        del profiles[name]
