"""An API server's etcd, read and written behind that server's back."""

import base64
import json
from collections.abc import Iterable, Mapping
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException

from emulator import turns
from emulator.documents import Json
from emulator.wire.http import LOOPBACK

MOST_WRITES_IN_A_TRANSACTION = 128
PATIENCE_SECONDS = 20


class Store:
    """Keys are paths below `/registry/`, and values stay in base64."""

    def __init__(self, port: int) -> None:
        self._port = port

    def wait(self) -> bool:
        return turns.wait_until(lambda: self._call("txn", {}), PATIENCE_SECONDS)

    def read(self) -> dict[str, str] | None:
        reply = self._call("range", {"key": _encoded(""), "range_end": _encoded("\x7f")})
        if reply is None:
            return None
        return {_decoded(item["key"]): item["value"] for item in reply.get("kvs", [])}

    def write(self, put: Mapping[str, str], delete: Iterable[str] = ()) -> None:
        writes: list[Json] = [
            *({"requestDeleteRange": {"key": _encoded(key)}} for key in delete),
            *({"requestPut": {"key": _encoded(key), "value": put[key]}} for key in put),
        ]
        for start in range(0, len(writes), MOST_WRITES_IN_A_TRANSACTION):
            self._call("txn", {"success": writes[start : start + MOST_WRITES_IN_A_TRANSACTION]})

    def _call(self, name: str, body: Json) -> Json | None:
        with (
            turns.giving_way(),
            suppress(OSError, HTTPException),
            closing(HTTPConnection(LOOPBACK, self._port, timeout=PATIENCE_SECONDS)) as connection,
        ):
            connection.request("POST", f"/v3/kv/{name}", json.dumps(body))
            response = connection.getresponse()
            if response.status == 200:
                return dict(json.load(response))
        return None


def _encoded(key: str) -> str:
    return base64.b64encode(f"/registry/{key}".encode()).decode()


def _decoded(key: str) -> str:
    return base64.b64decode(key).decode().removeprefix("/registry/")
