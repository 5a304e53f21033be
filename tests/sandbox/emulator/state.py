"""Everything that exists in the account. Records have the shapes that AWS's replies have."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from emulator.cloudformation.model import Stack
from emulator.documents import Json
from emulator.ec2.tables import Ec2
from emulator.eks.model import Cluster
from emulator.errors import AwsError
from emulator.faults import Faults, ResourceFailure
from emulator.identity import ACCOUNT, DEFAULT_ROLE, Credentials
from emulator.kubernetes.api_server import ApiServer
from emulator.timing import Timing

REGION_NAME = re.compile(r"[a-z]{2,4}(-[a-z]+)+-\d+")
# By region prefix: the partition and its domain.
PARTITIONS = {
    "cn-": ("aws-cn", "amazonaws.com.cn"),
    "us-gov-": ("aws-us-gov", "amazonaws.com"),
    "eusc-": ("aws-eusc", "amazonaws.eu"),
    "us-iso-": ("aws-iso", "c2s.ic.gov"),
    "us-isob-": ("aws-iso-b", "sc2s.sgov.gov"),
    "eu-isoe-": ("aws-iso-e", "cloud.adc-e.uk"),
    "us-isof-": ("aws-iso-f", "csp.hci.ic.gov"),
    "": ("aws", "amazonaws.com"),
}


@dataclass
class Iam:
    roles: dict[str, Json] = field(default_factory=dict)
    instance_profiles: dict[str, Json] = field(default_factory=dict)
    policies: dict[str, Json] = field(default_factory=dict)
    oidc_providers: dict[str, Json] = field(default_factory=dict)


@dataclass
class Shortage:
    """An instance type that cannot be launched, in one zone or in all."""

    instance_type: str
    zone: str | None = None
    quota: bool = False


@dataclass
class Cloud:
    folder: Path
    # Running API servers, by service range, that a new cluster may take.
    spare_servers: dict[str, ApiServer] = field(default_factory=dict)
    iam: Iam = field(default_factory=Iam)
    regions: dict[str, "Region"] = field(default_factory=dict)
    credentials: list[Credentials] = field(default_factory=lambda: [Credentials(DEFAULT_ROLE)])
    timing: Timing = field(default_factory=Timing)
    faults: Faults = field(default_factory=Faults)
    failures: list[ResourceFailure] = field(default_factory=list)
    shortages: list[Shortage] = field(default_factory=list)
    requests: list[Json] = field(default_factory=list)
    denials: list[Json] = field(default_factory=list)
    # By bucket and key.
    objects: dict[str, dict[str, Json]] = field(default_factory=dict)
    # By quota code. `None` means that no value is applied, so AWS's default holds.
    quotas: dict[str, float | None] = field(default_factory=dict)
    instance_prices: dict[str, Json] = field(default_factory=dict)
    unpriced_regions: set[str] = field(default_factory=set)
    latest_releases: dict[str, str] = field(default_factory=dict)
    added_instance_types: dict[str, Json] = field(default_factory=dict)
    added_addon_versions: dict[str, list[str]] = field(default_factory=dict)
    # By add-on and version, which is `None` for a schema that all versions share.
    added_addon_schemas: dict[tuple[str, str | None], Json] = field(default_factory=dict)
    withdrawn_images: set[str] = field(default_factory=set)
    zone_states: dict[str, str] = field(default_factory=dict)
    instance_metadata_tags: bool = False
    nodegroup_role_exists: bool = True
    is_making_nodegroup_role: bool = False
    private_endpoints_reachable: bool = True
    replace_on_update: list[str] = field(default_factory=list)
    token_lifetime_seconds: float = 15 * 60

    def region(self, name: str) -> "Region":
        if not REGION_NAME.fullmatch(name):
            raise AwsError(
                "SignatureDoesNotMatch", "Credential should be scoped to a valid region."
            )
        if name not in self.regions:
            self.regions[name] = Region(self, name)
        return self.regions[name]


@dataclass
class Region:
    cloud: Cloud = field(repr=False)
    name: str
    ec2: Ec2 = field(default_factory=Ec2)
    auto_scaling_groups: dict[str, Json] = field(default_factory=dict)
    clusters: dict[str, Cluster] = field(default_factory=dict)
    load_balancers: dict[str, Json] = field(default_factory=dict)
    target_groups: dict[str, Json] = field(default_factory=dict)
    stacks: dict[str, Stack] = field(default_factory=dict)
    parameters: dict[str, Json] = field(default_factory=dict)
    activations: list[Json] = field(default_factory=list)
    secrets: dict[str, Json] = field(default_factory=dict)
    # Resources that no emulated API shows, by CloudFormation type and then by physical id.
    others: dict[str, dict[str, Json]] = field(default_factory=dict)
    # What handlers last applied, by type and physical id, for the properties that no record has.
    applied_properties: dict[tuple[str, str], Json] = field(default_factory=dict)
    resource_requests: dict[str, Json] = field(default_factory=dict)
    replies_by_token: dict[str, Json] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.partition, self.domain = next(
            value for prefix, value in PARTITIONS.items() if self.name.startswith(prefix)
        )

    def arn(self, service: str, resource: str) -> str:
        region = "" if service == "iam" else self.name
        return f"arn:{self.partition}:{service}:{region}:{ACCOUNT}:{resource}"

    def of_type(self, type_name: str) -> dict[str, Json]:
        return self.others.setdefault(type_name, {})
