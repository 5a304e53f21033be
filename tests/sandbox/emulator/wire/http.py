"""A small HTTP server on a free loopback port."""

import json
import select
import socket
import ssl
import sys
import threading
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl

from emulator import turns

LOOPBACK = "127.0.0.1"


@dataclass
class Request:
    method: str
    path: str
    query: list[tuple[str, str]]
    headers: dict[str, str]
    body: bytes
    connection: socket.socket

    def is_abandoned(self) -> bool:
        """Whether the client, which has nothing more to send, has closed the connection."""
        poller = select.poll()
        poller.register(self.connection, select.POLLIN)
        return bool(poller.poll(0))


@dataclass
class Response:
    status: int
    body: bytes
    headers: dict[str, str] = field(default_factory=dict)


def json_response(document: Any, status: int = 200) -> Response:
    body = json.dumps(document, default=lambda moment: moment.isoformat()).encode()
    return Response(status, body, {"Content-Type": "application/json"})


class Server(ThreadingHTTPServer):
    """Answers with `respond`, and drops the connection when that returns nothing."""

    request_queue_size = 256

    def __init__(
        self,
        respond: Callable[[Request], Response | None],
        tls: ssl.SSLContext | None = None,
        listener: socket.socket | None = None,
    ) -> None:
        super().__init__((LOOPBACK, 0), _Handler, bind_and_activate=listener is None)
        if listener:
            self.socket.close()
            self.socket = listener.dup()
        self.respond = respond
        if tls:
            self.socket = tls.wrap_socket(
                self.socket, server_side=True, do_handshake_on_connect=False
            )
        self.url = f"{'https' if tls else 'http'}://{LOOPBACK}:{self.socket.getsockname()[1]}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def stop(self) -> None:
        # `shutdown` waits out a poll, which need keep nobody else waiting.
        def close() -> None:
            self.shutdown()
            self.server_close()

        threading.Thread(target=close, daemon=True).start()

    def handle_error(self, request: Any, client_address: Any) -> None:
        # Tests kill clients on purpose.
        if not isinstance(sys.exception(), OSError):
            traceback.print_exc()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Server

    def answer(self) -> None:
        path, _, query = self.path.partition("?")
        request = Request(
            self.command,
            path,
            parse_qsl(query, keep_blank_values=True),
            {name.lower(): ",".join(self.headers.get_all(name, [])) for name in self.headers},
            self.rfile.read(int(self.headers.get("Content-Length", 0))),
            self.connection,
        )
        try:
            with turns.turn():
                response = self.server.respond(request)
        except Exception:
            # Clients retry most 5xx replies, and that would hide a bug here.
            traceback.print_exc()
            response = json_response({"message": f"Sandbox bug: {traceback.format_exc()}"}, 501)
        if response is None:
            self.close_connection = True
            return
        self.send_response(response.status)
        for name, value in response.headers.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(response.body)))
        self.end_headers()
        self.wfile.write(response.body)

    do_GET = do_POST = do_PUT = do_DELETE = answer  # noqa: N815

    def log_message(self, format: str, *args: Any) -> None:
        """Stays quiet, as the control API has a better log."""
