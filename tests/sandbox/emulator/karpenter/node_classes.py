"""Resolves a node class's selectors, and turns it into launch settings."""

import base64
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase

from emulator import iam, ssm
from emulator.documents import Json, dig, pick, tag_map, values_at
from emulator.ec2 import catalogue, images
from emulator.eks.model import Cluster
from emulator.errors import AwsError
from emulator.karpenter.flavors import AUTO_MODE, Flavor
from emulator.kubernetes import fitting, user_data
from emulator.state import Region

GIBIBYTE = 2**30
USER_DATA_BYTES = 16384
# The least that Karpenter adds to user data: a real cluster's certificate and endpoint.
JOINING_BYTES = 1500
TAGGED_ACTIONS = (
    "ec2:CreateFleet",
    "ec2:CreateLaunchTemplate",
    "ec2:CreateNetworkInterface",
    "ec2:RunInstances",
)


@dataclass
class NodeClass:
    item: Json
    subnets: list[Json]
    security_groups: list[str]
    images: list[Json]
    reservations: list[Json]
    problem: str | None = None

    @property
    def spec(self) -> Json:
        return dict(self.item["spec"])

    @property
    def interfaces(self) -> list[Json]:
        """The layout that every instance gets, if the class lists one."""
        paths = ("networkInterfaces", "advancedNetworking.networkInterfaces")
        return [item for path in paths for item in values_at(self.spec, path)]

    def efas_on(self, details: Json) -> int | None:
        """The EFAs that it counts on a type, or nothing if its interfaces do not fit that type."""
        most: int = dig(details, "NetworkInfo.EfaInfo.MaximumEfaInterfaces", 0)
        if not (listed := self.interfaces):
            return most
        slots = dict(
            enumerate(values_at(details, "NetworkInfo.NetworkCards.MaximumNetworkInterfaces"))
        )
        efas = sum(item["interfaceType"] == "efa-only" for item in listed)
        fits = all(item["deviceIndex"] < slots.get(item["networkCardIndex"], 0) for item in listed)
        return efas if fits and efas <= most else None

    def image_for(self, details: Json) -> Json | None:
        wanted = (
            "nvidia"
            if catalogue.nvidia_gpus(details)
            else "neuron"
            if catalogue.neuron_devices(details)
            else "standard"
        )
        fitting_images = [
            image
            for image in self.images
            if image["Architecture"] == catalogue.architecture(details)
        ]
        return max(
            fitting_images, key=lambda image: image["Software"]["Variant"] == wanted, default=None
        )


def resolve(region: Region, cluster: Cluster, flavor: Flavor, item: Json) -> NodeClass:
    spec, ec2, vpc_id = item["spec"], region.ec2, cluster.network["vpcId"]
    terms = [{"alias": "bottlerocket@latest"}] if flavor is AUTO_MODE else spec["amiSelectorTerms"]
    groups = _select(
        ec2.security_groups.where(VpcId=vpc_id), "GroupId", spec["securityGroupSelectorTerms"]
    )
    node_class = NodeClass(
        item,
        _select(ec2.subnets.where(VpcId=vpc_id), "SubnetId", spec["subnetSelectorTerms"]),
        [group["GroupId"] for group in groups],
        [image for term in terms for image in _images(region, cluster, term)],
        _select(
            ec2.reservations.where(State="active"),
            "CapacityReservationId",
            spec.get("capacityReservationSelectorTerms", []),
        ),
    )
    node_class.problem = _problem(region, cluster, flavor, node_class)
    return node_class


def _select(records: Iterable[Json], id_field: str, terms: list[Json]) -> list[Json]:
    def matches(record: Json, term: Json) -> bool:
        tags = tag_map(record.get("Tags"))
        return (
            term.get("id", record[id_field]) == record[id_field]
            and fnmatchcase(
                record.get("GroupName") or record.get("Name", ""), term.get("name", "*")
            )
            and all(
                key in tags and fnmatchcase(tags[key], value or "*")
                for key, value in term.get("tags", {}).items()
            )
        )

    return [record for record in records if any(matches(record, term) for term in terms)]


def _images(region: Region, cluster: Cluster, term: Json) -> list[Json]:
    if "alias" in term:
        alias, _, version = term["alias"].partition("@")
        family = "windows" if alias.startswith("windows") else alias
        variants = (
            (f"{alias[-4:]}-English-Core",)
            if family == "windows"
            else ("standard", "nvidia", "neuron")
        )
        release = (
            images.latest_release(region.cloud, family)
            if version == "latest"
            else version.removeprefix("v")
        )
        published = [
            images.Published(family, variant, architecture, cluster.minor, release)
            for variant in variants
            for architecture in images.ARCHITECTURES
        ]
        ids = [image.id(region) for image in published if image.exists(region.cloud)]
    elif "ssmParameter" in term:
        ids = [dig(ssm.find_plain_parameter(region, term["ssmParameter"]), "Value", "")]
    elif "id" in term:
        ids = [term["id"]]
    else:
        return _select(region.ec2.images.values(), "ImageId", [term])
    return list(filter(None, (images.find_image(region, image_id) for image_id in ids)))


def _problem(region: Region, cluster: Cluster, flavor: Flavor, node_class: NodeClass) -> str | None:
    spec, account = node_class.spec, region.cloud.iam
    for kind, found in (
        ("Subnet", node_class.subnets),
        ("SecurityGroup", node_class.security_groups),
        ("AMI", node_class.images),
    ):
        if not found:
            return f"{kind}Selector did not match any {kind}s"
    if (
        spec.get("role") not in account.roles
        and spec.get("instanceProfile") not in account.instance_profiles
    ):
        return "the role or instance profile does not exist"
    cluster_role = iam.find_role(region, cluster.record["roleArn"])
    if flavor is AUTO_MODE and spec.get("tags") and cluster_role:
        for action in TAGGED_ACTIONS:
            if not iam.allows(region, _without_eks_policies(cluster_role), action):
                return f"tags need permissions that EKS's policies do not give: {action}"
    try:
        user_data.parse(node_class.images[0]["Software"]["Family"], _linux_user_data(node_class))
    except user_data.BootError as error:
        return str(error)
    return None


def _without_eks_policies(role: Json) -> Json:
    """EKS's managed policies allow only EKS's own tag keys."""
    others = [arn for arn in role["ManagedPolicyArns"] if ":aws:policy/AmazonEKS" not in arn]
    return role | {"ManagedPolicyArns": others}


def _linux_user_data(node_class: NodeClass) -> str:
    """Karpenter wraps a Windows script itself, so that one has nothing to check."""
    is_windows = node_class.images[0]["Software"]["Family"] == "windows"
    return "" if is_windows else str(node_class.spec.get("userData", ""))


def check_user_data_size(spec: Json) -> None:
    added = 0 if spec.get("amiFamily") == "Custom" else JOINING_BYTES
    if len(spec.get("userData", "").encode()) + added > USER_DATA_BYTES:
        message = f"User data is limited to {USER_DATA_BYTES} bytes, with what Karpenter adds"
        raise AwsError("InvalidUserData.Malformed", message)


def profile_name(cluster: Cluster, item: Json) -> str:
    """The instance profile that the controller makes for a class that gives only a role."""
    return f"{cluster.name}_{zlib.crc32(item['metadata']['uid'].encode())}"


def launch_data(cluster: Cluster, node_class: NodeClass, details: Json, wants_efa: bool) -> Json:
    spec = node_class.spec
    data: Json = {
        "ImageId": dig(node_class.image_for(details), "ImageId"),
        "IamInstanceProfile": {
            "Name": spec.get("instanceProfile") or profile_name(cluster, node_class.item)
        },
        "UserData": base64.b64encode(_linux_user_data(node_class).encode()).decode(),
        "MetadataOptions": {
            "HttpTokens": "required",
            "InstanceMetadataTags": "disabled",
            "HttpPutResponseHopLimit": dig(spec, "metadataOptions.httpPutResponseHopLimit", 1),
        },
        "BlockDeviceMappings": [
            _block_device(mapping) for mapping in spec.get("blockDeviceMappings", [])
        ],
        "NetworkInterfaces": [
            interface | {"Groups": node_class.security_groups}
            for interface in _interfaces(node_class, details, wants_efa)
        ],
        "CapacityReservationSpecification": {"CapacityReservationPreference": "none"},
    }
    if selector := spec.get("placementGroupSelector"):
        data["Placement"] = {"GroupName": selector.get("name"), "GroupId": selector.get("id")}
    return data


def _block_device(mapping: Json) -> Json:
    ebs = mapping.get("ebs", {})
    names = {
        "encrypted": "Encrypted",
        "volumeType": "VolumeType",
        "iops": "Iops",
        "throughput": "Throughput",
        "kmsKeyID": "KmsKeyId",
    }
    settings = {names[key]: value for key, value in pick(ebs, *names).items()}
    if "volumeSize" in ebs:
        settings["VolumeSize"] = round(fitting.quantity(ebs["volumeSize"]) / GIBIBYTE)
    return {"DeviceName": mapping["deviceName"], "Ebs": settings}


def _interfaces(node_class: NodeClass, details: Json, wants_efa: bool) -> list[Json]:
    spec = node_class.spec
    if given := node_class.interfaces:
        return [
            {
                "NetworkCardIndex": item["networkCardIndex"],
                "DeviceIndex": item["deviceIndex"],
                "InterfaceType": item["interfaceType"],
            }
            for item in given
        ]
    if wants_efa and (cards := range(node_class.efas_on(details) or 0)):
        return [
            {"NetworkCardIndex": card, "DeviceIndex": min(card, 1), "InterfaceType": "efa"}
            for card in cards
        ]
    public = (
        {"AssociatePublicIpAddress": spec["associatePublicIPAddress"]}
        if "associatePublicIPAddress" in spec
        else {}
    )
    return [{"DeviceIndex": 0} | public]
