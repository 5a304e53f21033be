"""The VPC CNI's settings that leave a node fewer addresses than its type has."""

from emulator.documents import Json, dig
from emulator.eks import custom_networking
from emulator.kubernetes import fitting, objects

POD_ENI = "vpc.amazonaws.com/pod-eni"


def efa_only_interfaces(instance: Json) -> int:
    """Those of the first card, where each takes the place of one that would have addresses."""
    return sum(
        item["InterfaceType"] == "efa-only" and not dig(item, "Attachment.NetworkCardIndex")
        for item in instance["NetworkInterfaces"]
    )


def are_limited(values: Json, taken: int = 0) -> bool:
    """`taken` counts the node's interfaces that are a trunk or only an EFA."""
    more = (dig(values, f"env.ENABLE_{name}") for name in ("PREFIX_DELEGATION", "MULTI_NIC"))
    return "true" not in more and (
        custom_networking.is_on(values) or _most_interfaces(values) + taken > 0
    )


def count(details: Json, values: Json, taken: int = 0) -> int:
    network = details["NetworkInfo"]
    card = network["NetworkCards"][network["DefaultNetworkCardIndex"]]
    interfaces = card["MaximumNetworkInterfaces"]
    interfaces = min(interfaces, _most_interfaces(values) or interfaces)
    interfaces -= taken + custom_networking.is_on(values)
    return int(max(interfaces, 0) * (network["Ipv4AddressesPerInterface"] - 1))


def problem(pod: Json, pods: list[Json], addresses: int) -> str | None:
    """Running pods keep their addresses, and the oldest of the others get what is left."""
    node = pod["spec"]["nodeName"]
    ahead = sum(
        other["spec"].get("nodeName") == node and _takes_one(other) and _turn(other) < _turn(pod)
        for other in pods
    )
    if ahead < addresses or not _takes_one(pod):
        return None
    return f"failed to assign an IP address to container: the node has only {addresses}"


def _most_interfaces(values: Json) -> int:
    most = str(dig(values, "env.MAX_ENI"))
    return int(most) if most.isdecimal() else 0


def _takes_one(pod: Json) -> bool:
    return not (
        pod["spec"].get("hostNetwork")
        or objects.is_finished(pod)
        or POD_ENI in fitting.requests(pod)
    )


def _turn(pod: Json) -> tuple[bool, str, str]:
    return not objects.is_ready(pod), pod["metadata"]["creationTimestamp"], pod["metadata"]["uid"]
