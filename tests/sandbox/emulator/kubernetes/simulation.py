"""Runs all that stands in for a cluster's machines and controllers."""

import traceback
from collections.abc import Callable
from functools import partial

from emulator import turns
from emulator.eks import addons
from emulator.eks.model import Cluster
from emulator.karpenter.controller import Controller
from emulator.karpenter.flavors import AUTO_MODE, KARPENTER
from emulator.kubernetes import autoscaler, block_volumes, load_balancers, pods
from emulator.kubernetes.fargate import Fargate
from emulator.kubernetes.nodes import Nodes
from emulator.state import Region

# Changes in AWS raise no event, so they are noticed within this time.
IDLE_SECONDS = 0.25


def run(region: Region, cluster: Cluster) -> None:
    plane = cluster.plane
    steps: list[Callable[[], None]] = [
        Nodes(region, cluster).reconcile,
        Fargate(region, cluster).reconcile,
        partial(pods.reconcile, region, cluster),
        Controller(region, cluster, KARPENTER).reconcile,
        Controller(region, cluster, AUTO_MODE).reconcile,
        partial(autoscaler.reconcile, region, cluster),
        partial(load_balancers.reconcile, region, cluster),
        partial(block_volumes.reconcile, region, cluster),
        partial(addons.refresh_health, cluster),
    ]
    reported = set()
    while not plane.stopped.is_set():
        plane.changed.clear()
        for step in steps:
            try:
                step()
            except Exception as error:
                # One bad object must not stop the rest, nor fill the log.
                if not plane.stopped.is_set() and str(error) not in reported:
                    reported.add(str(error))
                    traceback.print_exc()
        turns.sleep(turns.POLL_SECONDS)
        with turns.giving_way():
            plane.changed.wait(IDLE_SECONDS)
