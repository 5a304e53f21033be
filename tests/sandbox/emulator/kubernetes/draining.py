"""Empties nodes through the eviction API, which enforces disruption budgets."""

from emulator.documents import Json, dig
from emulator.errors import AwsError
from emulator.kubernetes import objects
from emulator.kubernetes.control_plane import ControlPlane
from emulator.timing import Obstacle


def tenants(plane: ControlPlane, node_names: list[str]) -> list[Json]:
    """The pods that would have to move."""
    return [
        pod
        for pod in plane.pods.all()
        if pod["spec"].get("nodeName") in node_names
        and not objects.is_daemon(pod)
        and not objects.is_finished(pod)
    ]


def drain(plane: ControlPlane, node_names: list[str]) -> bool | Obstacle:
    """Makes one attempt, and says whether the nodes are empty."""
    for node in filter(None, map(plane.nodes.get, node_names)):
        if not dig(node, "spec.unschedulable") and not plane.api.patch(
            node, {"spec": {"unschedulable": True}}
        ):
            return False
    remaining = tenants(plane, node_names)
    refused = [
        objects.name_of(pod)
        for pod in remaining
        if not objects.is_deleting(pod) and not _evict(plane, pod)
    ]
    return Obstacle(f"{', '.join(refused)} cannot be evicted") if refused else not remaining


def _evict(plane: ControlPlane, pod: Json) -> bool:
    eviction = objects.manifest(
        "policy/v1", "Eviction", objects.name_of(pod), pod["metadata"]["namespace"]
    )
    try:
        return plane.api.post(f"{objects.path_of(pod)}/eviction", eviction) is not None
    except AwsError:
        return False


def uncordon(plane: ControlPlane, name: str) -> None:
    if name and (node := plane.api.get(f"/api/v1/nodes/{name}")):
        plane.api.patch(node, {"spec": {"unschedulable": False}})
