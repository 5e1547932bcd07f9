"""A viser server behind the guard, on 127.0.0.1, that shares nothing and prints nothing."""

import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any
from unittest.mock import patch

import rich
import viser
import websockets.asyncio.server
from websockets.asyncio.server import ServerConnection
from websockets.http11 import Request, Response

from splash_sim.core.errors import InputError, RunError
from splash_sim.workbench.guard import ADDRESS, REVIEW_POLICY, page_policy, refusal

REVIEW_PATH, SO_FAR_PATH = _REVIEWS = "/review", "/review-so-far"
_STARTING = threading.Lock()


class GuardedServer(viser.ViserServer):
    """Port 0 takes any free port. `review_page` gives the HTML at a review's path, if there is any."""

    def __init__(self, port: int, review_page: Callable[[str], str | None]) -> None:
        try:
            listener = socket.create_server((ADDRESS, port))
        except OSError as error:
            cause = str(error.strerror).partition(" (")[0]
            raise InputError(f"port {port}: cannot be used: {cause}; choose another, or give none") from None
        self._own_port, self._review_page = listener.getsockname()[1], review_page
        serve, guarded = websockets.asyncio.server.serve, threading.Event()

        def serve_guarded(handler: Any, _host: str, _port: int, **options: Any) -> Any:
            files = options.pop("process_request")
            guarded.set()
            return serve(
                handler,
                sock=listener,
                process_request=lambda *asked: self._intercept(*asked) or files(*asked),
                process_response=_add_policy,
                **options,
            )

        # Viser has no hook for requests, so the guard goes into the call with which it starts to listen.
        with _STARTING, patch.object(websockets.asyncio.server, "serve", serve_guarded), _quiet():
            super().__init__(ADDRESS, 0, verbose=False)
        if not guarded.is_set():
            self.stop()
            listener.close()
            raise RunError(f"viser {viser.__version__} cannot be guarded; install the workbench extra again")

    @property
    def url(self) -> str:
        return f"http://{ADDRESS}:{self._own_port}"

    def request_share_url(self, verbose: bool = True) -> None:
        """Hiding the share button leaves its message, which would open a tunnel to the internet."""

    def stop(self) -> None:
        with _STARTING, _quiet():
            super().stop()

    def _intercept(self, connection: ServerConnection, request: Request) -> Response | None:
        headers = request.headers
        hosts, origins = headers.get_all("Host"), headers.get_all("Origin")
        if cause := refusal(hosts, origins, self._own_port, upgrade="Upgrade" in headers):
            return connection.respond(HTTPStatus.FORBIDDEN, cause + "\n")
        if "?" in request.path:  # a query can tell viser's client to obey another server, or a recording
            response = connection.respond(HTTPStatus.FOUND, "")
            response.headers["Location"] = "/"
            return response
        if request.path not in _REVIEWS:
            return None
        if (page := self._review_page(request.path)) is None:
            return connection.respond(HTTPStatus.NOT_FOUND, "There is no review yet. Start one in Review.\n")
        response = connection.respond(HTTPStatus.OK, page)
        del response.headers["Content-Type"]
        response.headers["Content-Type"] = "text/html; charset=utf-8"
        return response


def _add_policy(_: ServerConnection, request: Request, response: Response) -> None:
    if response.status_code == HTTPStatus.OK:
        policy = REVIEW_POLICY if request.path in _REVIEWS else page_policy(request.headers["Host"])
        response.headers["Content-Security-Policy"] = policy
        response.headers["Cache-Control"] = "no-store"


@contextmanager
def _quiet() -> Iterator[None]:
    """Viser prints as it starts and stops, whatever `verbose` is."""
    with patch.object(rich.get_console(), "quiet", True):
        yield
