"""Keeps classes, pools and claims in step with the pods that wait for a node."""

import re
import time
from collections import Counter
from itertools import islice

from emulator.documents import Json, dig, pick, values_at
from emulator.eks.model import Cluster
from emulator.errors import AwsError
from emulator.karpenter import claims, leader, node_classes
from emulator.karpenter.flavors import AUTO_MODE, Flavor
from emulator.karpenter.leader import Leader
from emulator.karpenter.node_classes import NodeClass
from emulator.karpenter.offerings import EFA, POOL_LABEL, Offering, offerings
from emulator.kubernetes import draining, fargate, fitting, objects, pods
from emulator.state import Region

POOLS = "/apis/karpenter.sh/v1/nodepools"
CLAIMS = "/apis/karpenter.sh/v1/nodeclaims"
OVERLAYS = "/apis/karpenter.sh/v1alpha1/nodeoverlays"
DAEMON_SETS = "/apis/apps/v1/daemonsets"
LAUNCH_ATTEMPTS = 20
RETRY_SECONDS = 3
# Time for the scheduler to use a new node, however eager its pool is to remove empty ones.
LEAST_IDLE_SECONDS = 10
SECONDS_IN = {"s": 1, "m": 60, "h": 3600}


class Controller:
    def __init__(self, region: Region, cluster: Cluster, flavor: Flavor) -> None:
        self._region, self._cluster, self._flavor = region, cluster, flavor
        self._plane, self._api = cluster.plane, cluster.plane.api
        self._leader: Leader | None = None
        self._classes: dict[str, NodeClass] = {}
        self._claims: list[Json] = []
        self._empty_since: dict[str, float] = {}
        self._retry_at: dict[tuple[str, str], float] = {}

    def reconcile(self) -> None:
        self._leader = self._elect()
        if self._leader is None:
            return
        pools = [
            pool for pool in self._api.items(POOLS) if self._is_ours(dig(pool, "spec.template"))
        ]
        self._claims = [claim for claim in self._api.items(CLAIMS) if self._is_ours(claim)]
        self._classes = {
            objects.name_of(item): node_classes.resolve(
                self._region, self._cluster, self._flavor, item
            )
            for item in self._api.items(self._flavor.classes)
        }
        for node_class in self._classes.values():
            self._tend_class(node_class)
        for claim in self._claims:
            claims.tend(self._region, self._cluster, claim)
        ready = [pool for pool in pools if self._report_pool(pool)]
        for pool in ready:
            if "replicas" in pool["spec"]:
                self._hold_replicas(pool)
            else:
                self._remove_empty_nodes(pool)
        self._provision([pool for pool in ready if "replicas" not in pool["spec"]])

    def _elect(self) -> Leader | None:
        if self._flavor is AUTO_MODE:
            return Leader() if self._cluster.is_auto_mode else None
        running = [
            pod
            for pod in self._plane.pods.all()
            if pods.is_karpenter(pod)
            and objects.is_ready(pod)
            and not objects.is_deleting(pod)
            and not pods.karpenter_problem(self._region, self._cluster, pod)
        ]
        return leader.elect(self._cluster, running, self._leader)

    def _is_ours(self, claim: Json) -> bool:
        return bool(dig(claim, "spec.nodeClassRef.group") == self._flavor.group)

    def _claims_of(self, pool: Json) -> list[Json]:
        name = objects.name_of(pool)
        return [
            c
            for c in self._claims
            if objects.labels(c).get(POOL_LABEL) == name and not objects.is_deleting(c)
        ]

    def _is_empty(self, claim: Json) -> bool:
        return not draining.tenants(self._plane, [claims.node_name(self._region, claim)])

    def _report(self, item: Json, problem: str | None, **fields: object) -> None:
        condition = objects.condition_of(item, "Ready")
        generation = item["metadata"]["generation"]
        current = (condition.get("message"), condition.get("observedGeneration")) == (
            problem or "",
            generation,
        )
        if not current or any(dig(item, f"status.{key}") != value for key, value in fields.items()):
            ready = objects.condition("Ready", problem) | {"observedGeneration": generation}
            self._api.patch(item, {"status": fields | {"conditions": [ready]}}, "/status")

    def _tend_class(self, node_class: NodeClass) -> None:
        item, finalizer = node_class.item, self._flavor.class_finalizer
        profiles, name = (
            self._region.cloud.iam.instance_profiles,
            node_classes.profile_name(self._cluster, item),
        )
        if objects.is_deleting(item):
            node_class.problem = "the node class is terminating"
            if all(
                dig(claim, "spec.nodeClassRef.name") != objects.name_of(item)
                for claim in self._claims
            ):
                profiles.pop(name, None)
                self._api.set_finalizer(item, finalizer, present=False)
        elif held := self._api.set_finalizer(item, finalizer, present=True):
            if "role" in node_class.spec and not node_class.problem:
                profiles[name] = {
                    "Arn": self._region.arn("iam", f"instance-profile/{name}"),
                    "Roles": [node_class.spec["role"]],
                    "ManagedFor": self._cluster.record["arn"]
                    if self._flavor is AUTO_MODE
                    else None,
                }
            self._report(held, node_class.problem)
        else:
            node_class.problem = "the node class has not been reconciled"

    def _class_of(self, pool: Json) -> NodeClass | None:
        return self._classes.get(dig(pool, "spec.template.spec.nodeClassRef.name"))

    def _report_pool(self, pool: Json) -> bool:
        node_class = self._class_of(pool)
        problem = node_class.problem if node_class else "NodeClass not found on cluster"
        count = len(self._claims_of(pool))
        self._report(pool, problem, nodes=count, resources={"nodes": str(count)})
        return not problem and not objects.is_deleting(pool)

    def _hold_replicas(self, pool: Json) -> None:
        present = self._claims_of(pool)
        for claim in present[pool["spec"]["replicas"] :]:
            self._api.delete(objects.path_of(claim))
        for _ in range(pool["spec"]["replicas"] - len(present)):
            self._launch(pool, None)

    def _remove_empty_nodes(self, pool: Json) -> None:
        delay = dig(pool, "spec.disruption.consolidateAfter", "0s")
        if delay == "Never":
            return
        seconds = sum(
            int(amount) * SECONDS_IN[unit] for amount, unit in re.findall(r"(\d+)(\w)", delay)
        )
        for claim in self._claims_of(pool):
            name, moment = objects.name_of(claim), time.monotonic()
            if not (objects.is_ready(claim) and self._is_empty(claim)):
                self._empty_since.pop(name, None)
            elif moment - self._empty_since.setdefault(name, moment) > max(
                seconds, LEAST_IDLE_SECONDS
            ):
                self._api.delete(objects.path_of(claim))

    def _provision(self, pools: list[Json]) -> None:
        pools.sort(key=lambda pool: -pool["spec"].get("weight", 0))
        # Both lists are read at one moment, or a pod that has just been placed would count twice.
        spare = [
            claim
            for claim in self._claims
            if not objects.is_deleting(claim) and self._is_empty(claim)
        ]
        waiting = [
            pod
            for pod in self._plane.pods.all()
            if objects.is_unschedulable(pod) and not objects.is_daemon(pod)
        ]
        for pod in waiting:
            if pod["spec"].get("schedulerName") == fargate.SCHEDULER:
                continue
            claim = next((claim for claim in spare if self._would_take(claim, pod)), None)
            if claim is None and (
                claim := next(filter(None, (self._launch(pool, pod) for pool in pools)), None)
            ):
                spare.append(claim)
            if claim and fitting.wants_own_node(pod):
                spare.remove(claim)

    def _would_take(self, claim: Json, pod: Json) -> bool:
        capacity = dig(claims.instance_of(self._region, claim), "Capacity", {})
        return fitting.fits(pod, objects.labels(claim), values_at(claim, "spec.taints"), capacity)

    def _is_within_limits(self, pool: Json, capacity: dict[str, str]) -> bool:
        used = [
            capacity,
            *(
                dig(claims.instance_of(self._region, c), "Capacity", {})
                for c in self._claims_of(pool)
            ),
        ]
        return all(
            sum(fitting.quantity((node | {"nodes": "1"}).get(resource, 0)) for node in used)
            <= fitting.quantity(limit)
            for resource, limit in pool["spec"].get("limits", {}).items()
        )

    def _launch(self, pool: Json, pod: Json | None) -> Json | None:
        node_class, taints = self._class_of(pool), values_at(pool, "spec.template.spec.taints")
        attempt = (
            f"{objects.name_of(pool)}/{pool['metadata']['generation']}",
            dig(pod, "metadata.uid", ""),
        )
        if node_class is None or self._leader is None:
            return None
        if time.monotonic() < self._retry_at.get(attempt, 0):
            return None
        if pod and not fitting.tolerates(pod, taints):
            return None
        crowding = Counter(objects.labels(claim)[objects.ZONE] for claim in self._claims_of(pool))
        suitable = (
            offering
            for offering in offerings(
                self._region, self._flavor, pool, node_class, crowding, self._overlays()
            )
            if pod is None or fitting.fits(pod, offering.labels, taints, offering.capacity)
            if self._is_within_limits(pool, offering.capacity)
        )
        # Read now, as the attempts stand for one call to EC2, and no change may come between them.
        daemon_sets = [] if pod is None else self._api.items(DAEMON_SETS)
        daemons = [item["spec"]["template"] for item in daemon_sets]
        failure = None
        for offering in islice(suitable, LAUNCH_ATTEMPTS):
            wants_efa = pod is not None and _names_efa([pod, *daemons], offering, taints)
            try:
                claim = claims.launch(
                    self._region, self._cluster, self._leader, pool, node_class, offering, wants_efa
                )
            except AwsError as error:
                failure = error.message
            else:
                self._claims.append(claim)
                return claim
        if failure or pod is None:
            self._warn(pool, failure or "no instance type meets the pool's requirements and limits")
        self._retry_at[attempt] = time.monotonic() + RETRY_SECONDS
        return None

    def _overlays(self) -> list[Json]:
        is_on = self._flavor is not AUTO_MODE and any(
            map(pods.reads_overlays, self._plane.pods.all())
        )
        return self._api.items(OVERLAYS) if is_on else []

    def _warn(self, pool: Json, message: str) -> None:
        subject = pick(pool, "apiVersion", "kind") | pick(pool["metadata"], "name", "uid")
        details = {
            "type": "Warning",
            "reason": "LaunchFailed",
            "message": message,
            "lastTimestamp": objects.timestamp(),
        }
        self._api.apply(
            objects.manifest(
                "v1",
                "Event",
                f"{subject['name']}.launch",
                "default",
                involvedObject=subject,
                **details,
            )
        )


def _names_efa(tenants: list[Json], offering: Offering, taints: list[Json]) -> bool:
    """A claim asks for what its pods and its node's daemons do. Any amount counts, even 0."""
    return any(
        EFA in fitting.requests(item)
        and fitting.selects(item, offering.labels)
        and fitting.tolerates(item, taints)
        for item in tenants
    )
