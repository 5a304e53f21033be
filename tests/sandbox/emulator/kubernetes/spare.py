"""An API server that serves one sandbox after another, as starting one costs more than most tests.

Between two sandboxes, its etcd is put back as it was when the server was new.
"""

import tempfile
from pathlib import Path

from emulator import turns
from emulator.documents import values_at
from emulator.kubernetes.api_server import START_SECONDS, USUAL_SERVICE_CIDR, ApiServer
from emulator.kubernetes.client import Client

# A server may be ready before it has written these.
WRITTEN_LAST = {
    "configmaps/kube-system/kube-apiserver-legacy-service-account-token-tracking",
    "ranges/servicenodeports",
    "services/specs/default/kubernetes",
    *(f"namespaces/{name}" for name in ("default", "kube-node-lease", "kube-public")),
}
# A server that takes longer to forget its CRDs is replaced.
RESET_SECONDS = 5


class Spare:
    def __init__(self) -> None:
        self._server: ApiServer | None = None
        self._as_new: dict[str, str] = {}
        self._own_groups: set[str] = set()

    def fresh(self) -> ApiServer:
        """A server with no trace of what it held."""
        if self._server and self._reset(self._server):
            return self._server
        self.stop()
        folder = Path(tempfile.mkdtemp(prefix="eksmith-sandbox-"))
        self._server = server = ApiServer(folder, USUAL_SERVICE_CIDR)
        server.start()
        if not turns.wait_until(
            lambda: WRITTEN_LAST.issubset(server.store.read() or {}), START_SECONDS
        ):
            raise TimeoutError(f"The API server has not written all of {sorted(WRITTEN_LAST)}.")
        self._as_new, self._own_groups = server.store.read() or {}, _groups(server.client())
        return server

    def stop(self) -> None:
        if self._server:
            self._server.stop()

    def _reset(self, server: ApiServer) -> bool:
        held = server.store.read()
        if held is None:
            return False
        changed = {key: value for key, value in self._as_new.items() if held.get(key) != value}
        server.store.write(changed, held.keys() - self._as_new.keys())
        api = server.client()
        return turns.wait_until(
            lambda: _groups(api) == self._own_groups and server.store.read() == self._as_new,
            RESET_SECONDS,
        )


def _groups(api: Client) -> set[str]:
    return set(values_at(api.get("/apis"), "groups.name"))
