"""One cluster's real etcd, API server, controller manager and scheduler."""

import ssl
import threading
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from emulator import turns
from emulator.errors import AwsError
from emulator.kubernetes.api_server import START_SECONDS, ApiServer
from emulator.kubernetes.authority import TrustBundle
from emulator.kubernetes.client import Client, Mirror
from emulator.kubernetes.relay import Network, Relay
from emulator.processes import ProcessGroup
from emulator.wire.http import Request, Response, Server

# Nothing sends heartbeats, so the node lifecycle controller stays off.
CONTROLLERS = (
    *("clusterrole-aggregation", "cronjob", "daemonset", "deployment", "disruption"),
    *("garbagecollector", "job", "namespace", "pv-protection", "pvc-protection", "replicaset"),
    *("persistentvolume-binder", "serviceaccount", "statefulset"),
)


class ControlPlane:
    api: Client
    endpoint: str
    webhook_url: str

    def __init__(self, folder: Path, service_cidr: str, lent: ApiServer | None) -> None:
        """A `lent` server is running already, and is its owner's to stop."""
        self._server = lent or ApiServer(folder.with_suffix(".api"), service_cidr)
        self._is_lent = lent is not None
        self.authority = self._server.authority
        self.trust = TrustBundle(self.authority)
        self.nodes = Mirror("/api/v1/nodes")
        self.pods = Mirror("/api/v1/pods")
        self.service_accounts = Mirror("/api/v1/serviceaccounts")
        self.services = Mirror("/api/v1/services")
        self.ingresses = Mirror("/apis/networking.k8s.io/v1/ingresses")
        self.claims = Mirror("/api/v1/persistentvolumeclaims")
        self.volumes = Mirror("/api/v1/persistentvolumes")
        self.changed, self.stopped = threading.Event(), threading.Event()
        self.admin_kubeconfig = self._server.admin_kubeconfig
        self._folder = folder
        self._cleanup = ExitStack()

    def start(self, webhook: Callable[[Request], Response], network: Network) -> None:
        server = self._server
        if not self._is_lent:
            self._cleanup.callback(server.stop)
            server.start()
        self.api = server.client()
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(server.certificate, server.key)
        hooks = Server(webhook, tls, server.hooks)
        self._cleanup.callback(hooks.stop)
        self.webhook_url = hooks.url

        processes = ProcessGroup(self._folder)
        self._cleanup.callback(processes.close)
        shared = (
            f"--kubeconfig={self.admin_kubeconfig}",
            "--secure-port=0",
            "--leader-elect=false",
            "--kube-api-qps=200",
            "--kube-api-burst=400",
        )
        processes.start(
            "kube-controller-manager",
            *shared,
            f"--controllers={','.join(CONTROLLERS)}",
            "--pvclaimbinder-sync-period=2s",
        )
        processes.start("kube-scheduler", *shared)
        for mirror in [item for item in vars(self).values() if isinstance(item, Mirror)]:
            threading.Thread(
                target=mirror.follow, args=(self.api, self.changed, self.stopped), daemon=True
            ).start()
        if not turns.wait_until(
            lambda: self.service_accounts.get("default", "default"), START_SECONDS
        ):
            raise AwsError(
                "InternalFailure", processes.casualty() or "The controllers are not running."
            )
        relay = Relay(server.port, network)
        self._cleanup.callback(relay.stop)
        self.endpoint = relay.url

    def stop(self) -> None:
        self.stopped.set()
        with turns.giving_way():
            self._cleanup.close()
