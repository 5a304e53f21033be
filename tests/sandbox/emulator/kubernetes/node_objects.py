"""The Node that a kubelet registers for an instance."""

from emulator.documents import Json
from emulator.ec2 import catalogue
from emulator.kubernetes import objects

EFA_HUGE_PAGES = 5128


def machine_labels(region_name: str, details: Json, zone: str, os: str = "linux") -> dict[str, str]:
    architecture = catalogue.architecture(details).replace("x86_64", "amd64")
    return {
        "kubernetes.io/arch": architecture,
        "kubernetes.io/os": os,
        "node.kubernetes.io/instance-type": details["InstanceType"],
        "topology.kubernetes.io/region": region_name,
        objects.ZONE: zone,
    }


def default_max_pods(details: Json, reserved_interfaces: int = 0) -> int:
    network = details["NetworkInfo"]
    interfaces = network["NetworkCards"][network["DefaultNetworkCardIndex"]][
        "MaximumNetworkInterfaces"
    ]
    return int(
        max(interfaces - reserved_interfaces, 0) * (network["Ipv4AddressesPerInterface"] - 1) + 2
    )


def capacity(details: Json, max_pods: int | None, huge_pages: int) -> dict[str, str]:
    return {
        "cpu": str(details["VCpuInfo"]["DefaultVCpus"]),
        "memory": f"{details['MemoryInfo']['SizeInMiB']}Mi",
        "ephemeral-storage": "100Gi",
        "hugepages-2Mi": f"{2 * huge_pages}Mi" if huge_pages else "0",
        "pods": str(max_pods or default_max_pods(details)),
    }


def node(
    name: str,
    provider_id: str,
    labels: dict[str, str],
    taints: list[Json],
    resources: dict[str, str],
    address: str,
    version: str,
    image: str,
) -> Json:
    item = objects.manifest(
        "v1",
        "Node",
        name,
        spec={"providerID": provider_id, "taints": taints},
        status={
            "capacity": resources,
            "allocatable": resources,
            "addresses": [
                {"type": "InternalIP", "address": address},
                {"type": "InternalDNS", "address": name},
            ],
            "conditions": [
                objects.condition("Ready", "the kubelet is starting", "KubeletNotReady")
            ],
            "nodeInfo": {
                "kubeletVersion": f"v{version}.0-eks-sandbox",
                "osImage": image,
                "architecture": labels["kubernetes.io/arch"],
                "operatingSystem": labels["kubernetes.io/os"],
            },
        },
    )
    item["metadata"]["labels"] = labels | {"kubernetes.io/hostname": name}
    return item
