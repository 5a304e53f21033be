"""A cluster and all that it owns."""

from dataclasses import dataclass, field
from datetime import timedelta

from emulator.documents import Json, dig, now
from emulator.kubernetes.control_plane import ControlPlane

ROLLBACK_WINDOW = timedelta(days=7)
# The fields of a cluster that hold resources with tags, and the key of each one's ARN.
PARTS = {
    "access_entries": "accessEntryArn",
    "addons": "addonArn",
    "capabilities": "arn",
    "fargate_profiles": "fargateProfileArn",
    "identity_providers": "identityProviderConfigArn",
    "nodegroups": "nodegroupArn",
    "pod_identities": "associationArn",
}


def service_cidr_of(record: Json) -> str:
    config = record["kubernetesNetworkConfig"]
    return str(config.get("serviceIpv6Cidr") or config["serviceIpv4Cidr"])


@dataclass
class Cluster:
    record: Json
    plane: ControlPlane
    on_prerelease_endpoint: bool
    nodegroups: dict[str, Json] = field(default_factory=dict)
    addons: dict[str, Json] = field(default_factory=dict)
    access_entries: dict[str, Json] = field(default_factory=dict)
    fargate_profiles: dict[str, Json] = field(default_factory=dict)
    pod_identities: dict[str, Json] = field(default_factory=dict)
    identity_providers: dict[str, Json] = field(default_factory=dict)
    capabilities: dict[str, Json] = field(default_factory=dict)
    authorities: dict[str, Json] = field(default_factory=dict)
    updates: dict[str, Json] = field(default_factory=dict)
    insights: dict[str, Json] = field(default_factory=dict)
    # The add-ons that EKS installed unasked, and that no managed add-on has replaced.
    bootstrap_addons: set[str] = field(default_factory=set)

    @property
    def name(self) -> str:
        return str(self.record["name"])

    @property
    def minor(self) -> int:
        return minor_of(self.record["version"])

    @property
    def rollback_target(self) -> str | None:
        """The version before an upgrade that can still be undone."""
        for update in reversed(self.updates.values()):
            is_own = "nodegroupName" not in update and update["status"] == "Successful"
            if is_own and update["type"] in ("VersionUpdate", "VersionRollback"):
                is_recent = now() - update["createdAt"] <= ROLLBACK_WINDOW
                is_upgrade = update["type"] == "VersionUpdate"
                return f"1.{self.minor - 1}" if is_upgrade and is_recent else None
        return None

    @property
    def network(self) -> Json:
        network: Json = self.record["resourcesVpcConfig"]
        return network

    @property
    def service_cidr(self) -> str:
        return service_cidr_of(self.record)

    @property
    def is_ipv6(self) -> bool:
        return ":" in self.service_cidr

    @property
    def has_access_api(self) -> bool:
        return bool(self.record["accessConfig"]["authenticationMode"] != "CONFIG_MAP")

    @property
    def audience(self) -> str:
        """What tokens are signed for. A local cluster on EBS goes by its id."""
        outpost = self.record.get("outpostConfig")
        return str(
            self.record["id"] if outpost and "etcdInstanceType" not in outpost else self.name
        )

    @property
    def is_local(self) -> bool:
        """Whether its control plane runs on an Outpost."""
        return "outpostConfig" in self.record

    @property
    def is_auto_mode(self) -> bool:
        return bool(dig(self.record, "computeConfig.enabled"))


def minor_of(version: str) -> int:
    return int(version.split(".")[1])
