"""What Karpenter's controller settles as it starts, and keeps for as long as its pod runs."""

from dataclasses import dataclass

from emulator.documents import Json, dig, values_at
from emulator.eks.model import Cluster


@dataclass(frozen=True)
class Leader:
    uid: str = ""
    # It reads the IP family off the DNS Service, and without one assumes IPv4.
    assumes_ipv4: bool = False
    reserved_interfaces: int = 0


def elect(cluster: Cluster, running: list[Json], present: Leader | None) -> Leader | None:
    """The leader among the controller's running pods. It changes only when its pod has gone."""
    if present and any(pod["metadata"]["uid"] == present.uid for pod in running):
        return present
    if not running:
        return None
    pod = running[0]
    settings = {item["name"]: item.get("value") for item in values_at(pod, "spec.containers.env")}
    reserved = int(settings.get("RESERVED_ENIS") or 0)
    return Leader(pod["metadata"]["uid"], not _has_dns_service(cluster), reserved)


def _has_dns_service(cluster: Cluster) -> bool:
    """An add-on's Service is not made, so the add-on stands for it."""
    return (
        "coredns" in cluster.bootstrap_addons
        or dig(cluster.addons.get("coredns"), "status") in ("ACTIVE", "DEGRADED", "UPDATING")
        or cluster.plane.services.get("kube-dns", "kube-system") is not None
    )
