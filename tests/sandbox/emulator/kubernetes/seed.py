"""Saves an API server from making its few hundred built-in objects, which is a third of its start.

The first server's are kept, and put straight into each later etcd. The server still checks them.
"""

import json

from emulator import digests
from emulator.kubernetes.store import Store

# Nothing of these differs from one cluster to the next.
KINDS = (
    *("apiregistration.k8s.io", "clusterrolebindings", "clusterroles", "flowschemas"),
    *("priorityclasses", "prioritylevelconfigurations", "rolebindings", "roles"),
)
PATH = digests.FOLDER / "built-in-keys"


def plant(store: Store) -> None:
    if PATH.exists() and store.wait():
        store.write(json.loads(PATH.read_bytes()))


def harvest(store: Store) -> None:
    """Call it when the server is ready, and before anyone else has written."""
    if not PATH.exists() and (held := store.read()):
        items = {key: value for key, value in held.items() if key.partition("/")[0] in KINDS}
        digests.keep(PATH, json.dumps(items).encode())
