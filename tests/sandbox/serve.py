"""Starts the sandbox and runs a command in it. With no command, serves one after another.

`run.py` starts this file, with the tools on PATH.
"""

import gc
import json
import os
import select
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NoReturn

from emulator import control, services, turns  # noqa: F401
from emulator.kubernetes.api_server import ApiServer
from emulator.kubernetes.spare import Spare
from emulator.processes import ProcessGroup
from emulator.state import Cloud
from emulator.wire.gateway import Gateway
from emulator.wire.http import LOOPBACK, Server

SHIMS = Path(__file__).resolve().with_name("bin")
# Inherited settings that could lead a tool to a real account or cluster.
FOREIGN_PREFIXES = ("AWS_", "HELM_", "KUBE")
WANTS_ANOTHER = 75


def start(cloud: Cloud) -> dict[str, str]:
    """Starts the servers, and returns the environment that leads to them."""
    folder = cloud.folder
    for name in ("aws-config", "aws-credentials"):
        (folder / name).touch()
    return cloud.credentials[0].environment() | {
        "AWS_ENDPOINT_URL": Server(Gateway(cloud).respond).url,
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_REGION": control.DEFAULT_REGION,
        "AWS_DEFAULT_REGION": control.DEFAULT_REGION,
        "AWS_CONFIG_FILE": str(folder / "aws-config"),
        "AWS_SHARED_CREDENTIALS_FILE": str(folder / "aws-credentials"),
        "EKSMITH_SANDBOX": Server(partial(control.respond, cloud)).url,
        "EKSMITH_SANDBOX_EKS_ENDPOINT": Server(Gateway(cloud, prerelease=True).respond).url,
        "KUBECONFIG": str(folder / "kubeconfig"),
        "KUBECACHEDIR": str(folder / "kube-cache"),
        "NO_PROXY": LOOPBACK,
        "PATH": f"{SHIMS}{os.pathsep}{os.environ['PATH']}",
        **{f"HELM_{kind}_HOME": str(folder / "helm") for kind in ("CACHE", "CONFIG", "DATA")},
    }


def stop(cloud: Cloud) -> None:
    with turns.turn():
        for region in list(cloud.regions.values()):
            for cluster in list(region.clusters.values()):
                cluster.plane.stop()


def run(command: list[str], environment: dict[str, str]) -> int:
    inherited = {
        key: value for key, value in os.environ.items() if not key.startswith(FOREIGN_PREFIXES)
    }
    try:
        child = subprocess.Popen(command, env=inherited | environment)
    except OSError as error:
        sys.exit(f"Could not run {command[0]}: {error.strerror}")
    # The terminal sends Ctrl-C to the command too, which needs the sandbox while it winds down.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, _: child.send_signal(received))
    status = child.wait()
    return status if status >= 0 else 128 - status


def serve(lifeline: int, environment: dict[str, str]) -> int:
    """Serves until stdin has a byte or closes, or `lifeline` closes."""
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, _: sys.exit(128 + received))
    # Whoever asked for another sandbox may have ended since, and then stdin is closed too.
    with suppress(BrokenPipeError):
        os.write(sys.stdout.fileno(), f"{json.dumps({'env': environment})}\n".encode())
    readable, _, _ = select.select([sys.stdin.fileno(), lifeline], [], [])
    return WANTS_ANOTHER if os.read(readable[0], 1) else 0


def in_a_sandbox(work: Callable[[dict[str, str]], int], lent: ApiServer | None = None) -> int:
    scratch = ProcessGroup(Path(tempfile.mkdtemp(prefix="eksmith-sandbox-")))
    cloud = Cloud(scratch.folder, {lent.service_cidr: lent} if lent else {})
    try:
        return work(start(cloud))
    finally:
        stop(cloud)
        scratch.close()


def serve_in_series() -> int:
    """Each sandbox is a process of its own, so all that the next one shares is an API server."""
    spare = Spare()
    lent = None
    lifeline, own_end = os.pipe()
    while True:
        if (child := os.fork()) == 0:
            os.close(own_end)
            end(in_a_sandbox(partial(serve, lifeline), lent))
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        with turns.turn():
            if status != WANTS_ANOTHER:
                spare.stop()
                return status
            lent = spare.fresh()


def end(status: int) -> NoReturn:
    # Taking the interpreter apart would be most of the time that stopping takes.
    sys.stdout.flush()
    os._exit(status)


if __name__ == "__main__":
    # Service models and recordings are large and hold no cycles, so collections find little.
    gc.set_threshold(100_000)
    command = sys.argv[1:]
    end(in_a_sandbox(partial(run, command)) if command else serve_in_series())
