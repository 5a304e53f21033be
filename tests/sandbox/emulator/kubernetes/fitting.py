"""Whether a pod would fit a node that does not exist yet, which the scheduler cannot say."""

import re

from emulator.documents import Json, dig, values_at

UNITS = {
    "m": 1e-3,
    "": 1,
    "k": 1e3,
    "M": 1e6,
    "G": 1e9,
    "T": 1e12,
    "Ki": 2**10,
    "Mi": 2**20,
    "Gi": 2**30,
    "Ti": 2**40,
}


def quantity(text: object) -> float:
    unit = re.sub(r"^[\d.]+", "", str(text))
    return float(str(text).removesuffix(unit)) * UNITS[unit]


def requests(pod: Json) -> dict[str, float]:
    total: dict[str, float] = {}
    for wanted in values_at(pod, "spec.containers.resources.requests"):
        for resource, amount in wanted.items():
            total[resource] = total.get(resource, 0) + quantity(amount)
    return total


def satisfies(labels: dict[str, str], requirement: Json) -> bool:
    value, values = labels.get(requirement["key"]), requirement.get("values", [])
    match requirement["operator"]:
        case "In":
            return value in values
        case "NotIn":
            return value not in values
        case "Exists":
            return value is not None
        case "DoesNotExist":
            return value is None
    if value is None or not value.isdigit():
        return False
    difference = int(value) - int(values[0])
    return {
        "Gt": difference > 0,
        "Gte": difference >= 0,
        "Lt": difference < 0,
        "Lte": difference <= 0,
    }[requirement["operator"]]


def selects(pod: Json, labels: dict[str, str]) -> bool:
    path = (
        "spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution."
        "nodeSelectorTerms"
    )
    return dig(pod, "spec.nodeSelector", {}).items() <= labels.items() and any(
        all(satisfies(labels, requirement) for requirement in term.get("matchExpressions", []))
        for term in dig(pod, path) or [{}]
    )


def tolerates(pod: Json, taints: list[Json]) -> bool:
    def covers(toleration: Json, taint: Json) -> bool:
        return (
            toleration.get("key", taint["key"]) == taint["key"]
            and toleration.get("effect", taint["effect"]) == taint["effect"]
            and (
                toleration.get("operator") == "Exists"
                or toleration.get("value", "") == taint.get("value", "")
            )
        )

    return all(
        taint["effect"] == "PreferNoSchedule"
        or any(covers(item, taint) for item in values_at(pod, "spec.tolerations"))
        for taint in taints
    )


def fits(pod: Json, labels: dict[str, str], taints: list[Json], capacity: dict[str, str]) -> bool:
    has_room = all(
        amount <= quantity(capacity.get(name, 0)) for name, amount in requests(pod).items()
    )
    return has_room and selects(pod, labels) and tolerates(pod, taints)


def wants_own_node(pod: Json) -> bool:
    paths = (
        "affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution",
        "containers.ports.hostPort",
        "topologySpreadConstraints",
    )
    return any(values_at(pod["spec"], path) for path in paths)
