"""An administrator's client for one API server."""

import json
import ssl
import threading
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import Any

from emulator import turns
from emulator.documents import Json, dig
from emulator.errors import AwsError
from emulator.kubernetes import objects
from emulator.wire.http import LOOPBACK

# Another writer came first, or a disruption budget said no. The next pass looks again.
LOST_RACES = (404, 409, 429)
# A watch that starts with the API server can hang before it answers, so a quiet one is renewed.
STREAM_SILENCE_SECONDS = 10


class Client:
    """Each call gives way to other threads, and returns nothing where it lost a race."""

    def __init__(self, port: int, authority: str, token: str) -> None:
        self._port, self._token = port, token
        self._tls = ssl.create_default_context(cadata=authority)
        self._idle: list[HTTPConnection] = []

    def get(self, path: str) -> Json | None:
        return self._request("GET", path)

    def items(self, path: str) -> list[Json]:
        return list(dig(self.get(path), "items", []))

    def post(self, path: str, body: Json) -> Json | None:
        return self._request("POST", path, body)

    def create(self, item: Json) -> Json | None:
        return self.post(objects.collection_of(item), item)

    def apply(self, item: Json) -> Json | None:
        path = f"{objects.path_of(item)}?fieldManager=eks&force=true"
        return self._request("PATCH", path, item, "application/apply-patch+yaml")

    def patch(self, item: Json, changes: Json, subresource: str = "") -> Json | None:
        """Changes an object, unless it has changed since it was read."""
        metadata = changes.get("metadata", {}) | {
            "resourceVersion": item["metadata"]["resourceVersion"]
        }
        path, body = objects.path_of(item) + subresource, changes | {"metadata": metadata}
        return self._request("PATCH", path, body, "application/merge-patch+json")

    def set_finalizer(self, item: Json, name: str, *, present: bool) -> Json | None:
        finalizers = dig(item, "metadata.finalizers", [])
        if (name in finalizers) == present:
            return item
        wanted = (
            [*finalizers, name] if present else [other for other in finalizers if other != name]
        )
        return self.patch(item, {"metadata": {"finalizers": wanted}})

    def delete(self, path: str, **options: object) -> None:
        self._request("DELETE", path, options)

    def stream(self, path: str) -> Iterator[Json]:
        """Yields each line of a reply, and fails on a long silence. It takes no turn."""
        with closing(self._connect(STREAM_SILENCE_SECONDS)) as connection:
            connection.request("GET", path, headers=self._headers())
            yield from map(json.loads, connection.getresponse())

    def _connect(self, timeout: float) -> HTTPConnection:
        return HTTPSConnection(LOOPBACK, self._port, context=self._tls, timeout=timeout)

    def _headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self._token}", "User-Agent": "eks"}

    def _request(
        self, method: str, path: str, body: Any = None, kind: str = "application/json"
    ) -> Json | None:
        is_reused = bool(self._idle)
        connection = self._idle.pop() if is_reused else self._connect(60)
        content = None if body is None else json.dumps(body)
        try:
            with turns.giving_way():
                connection.request(method, path, content, self._headers() | {"Content-Type": kind})
                response = connection.getresponse()
                text = response.read().decode()
        except (OSError, HTTPException) as error:
            connection.close()
            # The server closes a connection that has been idle for long.
            if is_reused and isinstance(error, ConnectionError | ssl.SSLEOFError):
                return self._request(method, path, body, kind)
            raise AwsError("ClusterUnreachable", f"{method} {path}: {error}") from None
        self._idle.append(connection)
        if response.status in LOST_RACES:
            return None
        if response.status >= 400:
            raise AwsError("AdmissionRequestDenied", f"{method} {path}: {text}")
        return dict(json.loads(text)) if text.startswith("{") else {"text": text}


class Mirror:
    """A local copy of one collection, which a watch keeps nearly current."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._items: dict[str, Json] = {}

    def all(self) -> list[Json]:
        return list(self._items.values())

    def get(self, name: str, namespace: str = "") -> Json | None:
        return self._items.get(f"{namespace}/{name}")

    def follow(self, client: Client, changed: threading.Event, stopped: threading.Event) -> None:
        version = ""
        while not stopped.is_set():
            with suppress(OSError, HTTPException, ValueError, KeyError):
                if not version:
                    [listing] = client.stream(self._path)
                    self._items = {_key(item): _typed(item, listing) for item in listing["items"]}
                    version = listing["metadata"]["resourceVersion"]
                    changed.set()
                for event in client.stream(f"{self._path}?watch=true&resourceVersion={version}"):
                    version = self._take(event)
                    changed.set()
            time.sleep(turns.POLL_SECONDS)

    def _take(self, event: Json) -> str:
        """Applies an event, and returns the version from which to resume, if there is one."""
        if event.get("type") not in ("ADDED", "MODIFIED", "DELETED"):
            return ""
        item = event["object"]
        if event["type"] == "DELETED":
            self._items.pop(_key(item), None)
        else:
            self._items[_key(item)] = item
        return str(item["metadata"]["resourceVersion"])


def _key(item: Json) -> str:
    return f"{dig(item, 'metadata.namespace', '')}/{objects.name_of(item)}"


def _typed(item: Json, listing: Json) -> Json:
    """A list states the type of its items only once."""
    return item | {
        "apiVersion": listing["apiVersion"],
        "kind": listing["kind"].removesuffix("List"),
    }
