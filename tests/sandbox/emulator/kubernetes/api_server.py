"""A real API server, with its etcd."""

import json
import secrets
import socket
from contextlib import ExitStack, suppress
from pathlib import Path

from emulator import turns
from emulator.documents import Json
from emulator.errors import AwsError
from emulator.kubernetes import seed
from emulator.kubernetes.authority import Authority
from emulator.kubernetes.client import Client
from emulator.kubernetes.store import Store
from emulator.processes import ProcessGroup
from emulator.wire.http import LOOPBACK

START_ATTEMPTS = 3
START_SECONDS = 180
# What EKS chooses beside a VPC in 10.0.0.0/8.
USUAL_SERVICE_CIDR = "172.20.0.0/16"


class ApiServer:
    port: int
    store: Store
    # Where it calls its webhooks. Whoever answers there decides who may do what.
    hooks: socket.socket

    def __init__(self, folder: Path, service_cidr: str) -> None:
        self.service_cidr = service_cidr
        self.authority = Authority()
        self.certificate, self.key = folder / "server.crt", folder / "server.key"
        self.admin_kubeconfig = folder / "admin.json"
        self._folder = folder
        self._token = secrets.token_hex(16)
        self._cleanup = ExitStack()

    def start(self) -> None:
        self._processes = ProcessGroup(self._folder)
        self._cleanup.callback(self._processes.close)
        self.authority.issue_for_loopback(self.certificate, self.key)
        self.hooks = self._cleanup.enter_context(socket.create_server((LOOPBACK, 0), backlog=256))
        for name in ("authenticate", "authorize"):
            url = f"https://{LOOPBACK}:{self.hooks.getsockname()[1]}/{name}"
            self._write_kubeconfig(self._folder / f"{name}.json", url, {})
        (self._folder / "tokens.csv").write_text(f"{self._token},admin,admin,system:masters\n")

        # Another process can take a free port before its server does.
        for _ in range(START_ATTEMPTS):
            self._launch()
            seed.plant(self.store)
            is_ready, casualty = self._wait(), self._processes.casualty()
            if is_ready and not casualty:
                seed.harvest(self.store)
                return
            self._processes.kill_children()
        raise AwsError("InternalFailure", casualty or "The API server is not ready.")

    def stop(self) -> None:
        self._cleanup.close()

    def client(self) -> Client:
        return Client(self.port, self.authority.pem, self._token)

    def _launch(self) -> None:
        with ExitStack() as held:
            sockets = [held.enter_context(socket.create_server((LOOPBACK, 0))) for _ in range(3)]
            store, peer, port = (int(item.getsockname()[1]) for item in sockets)
        self.store, self.port = Store(store), port
        self._write_kubeconfig(
            self.admin_kubeconfig, f"https://{LOOPBACK}:{port}", {"token": self._token}
        )
        self._processes.start(
            "etcd",
            f"--data-dir=etcd-{store}",
            f"--listen-client-urls=http://{LOOPBACK}:{store}",
            f"--advertise-client-urls=http://{LOOPBACK}:{store}",
            f"--listen-peer-urls=http://{LOOPBACK}:{peer}",
            "--heartbeat-interval=100",
            "--election-timeout=500",
            "--unsafe-no-fsync",
        )
        self._processes.start(
            "kube-apiserver",
            f"--etcd-servers=http://{LOOPBACK}:{store}",
            f"--bind-address={LOOPBACK}",
            f"--advertise-address={LOOPBACK}",
            f"--secure-port={port}",
            "--tls-cert-file=server.crt",
            "--tls-private-key-file=server.key",
            f"--service-cluster-ip-range={self.service_cidr}",
            "--service-account-issuer=https://oidc.sandbox.invalid",
            "--service-account-key-file=server.crt",
            "--service-account-signing-key-file=server.key",
            "--token-auth-file=tokens.csv",
            "--authentication-token-webhook-config-file=authenticate.json",
            "--authentication-token-webhook-version=v1",
            "--authentication-token-webhook-cache-ttl=0s",
            "--authorization-mode=RBAC,Webhook",
            "--authorization-webhook-config-file=authorize.json",
            "--authorization-webhook-version=v1",
            "--authorization-webhook-cache-authorized-ttl=1ms",
            "--authorization-webhook-cache-unauthorized-ttl=1ms",
            "--allow-privileged",
            "--feature-gates=APIServerIdentity=false",
            "--enable-priority-and-fairness=false",
            "--endpoint-reconciler-type=none",
            "--etcd-count-metric-poll-period=0",
            "--etcd-db-metric-poll-interval=0",
            "--profiling=false",
        )

    def _wait(self) -> bool:
        api = self.client()

        def is_serving() -> bool:
            turns.sleep(turns.POLL_SECONDS)
            with suppress(AwsError):
                return bool(api.get("/readyz") and api.get("/api/v1/namespaces/kube-system"))
            return False

        return turns.wait_until(lambda: self._processes.casualty() or is_serving(), START_SECONDS)

    def _write_kubeconfig(self, path: Path, server: str, user: Json) -> None:
        cluster = {"server": server, "certificate-authority-data": self.authority.encoded}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "sandbox",
            "contexts": [{"name": "sandbox", "context": {"cluster": "sandbox", "user": "sandbox"}}],
            "clusters": [{"name": "sandbox", "cluster": cluster}],
            "users": [{"name": "sandbox", "user": user}],
        }
        path.write_text(json.dumps(config))
