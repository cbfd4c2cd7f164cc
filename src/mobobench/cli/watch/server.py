"""A server of one page, for this machine alone."""

import re
import sys
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any

from mobobench.core.errors import InputError
from mobobench.core.files import bytes_digest

_LOOPBACK = "127.0.0.1"
# Any site can point a name of its own at the loopback address. A tunnel may have another port.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?", re.IGNORECASE)
_HEADERS = {
    "Content-Type": "text/html; charset=utf-8",
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; "
    "img-src data:; connect-src 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}


class PageServer(ThreadingTCPServer):
    """Not an `HTTPServer`, which asks DNS for its own name."""

    allow_reuse_address = daemon_threads = True

    def __init__(self, port: int) -> None:
        """Port 0 is any free one."""
        try:
            super().__init__((_LOOPBACK, port), _Handler)
        except OSError as error:
            raise InputError(
                f"Port {port} cannot be used: {error.strerror}. Name another, or leave --port out."
            ) from None
        self.url = f"http://{_LOOPBACK}:{self.server_address[1]}/"
        self.is_asked_for, self._has_page = threading.Event(), threading.Event()

    def publish(self, page: str) -> None:
        content = page.encode(errors="replace")
        self._page = content, f'"{bytes_digest(content)}"'
        self._has_page.set()

    def page(self) -> tuple[bytes, str]:
        """With its ETag."""
        self.is_asked_for.set()
        self._has_page.wait()
        return self._page

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # As when a tab is closed.
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: PageServer
    timeout = 60

    def parse_request(self) -> bool:
        """False once it has refused."""
        if not super().parse_request():
            return False
        if not _OWN_HOST.fullmatch(" ".join(self.headers.get_all("Host", []))):
            self.send_error(HTTPStatus.FORBIDDEN)
        elif self.command != "GET":
            self.send_error(HTTPStatus.METHOD_NOT_ALLOWED)
        elif self.path != "/":
            self.send_error(HTTPStatus.NOT_FOUND)
        else:
            return True
        return False

    def do_GET(self) -> None:
        content, tag = self.server.page()
        is_known = self.headers.get("If-None-Match") == tag
        self.send_response(HTTPStatus.NOT_MODIFIED if is_known else HTTPStatus.OK)
        for name, value in (_HEADERS | {"ETag": tag, "Content-Length": str(len(content))}).items():
            self.send_header(name, value)
        self.end_headers()
        if not is_known:
            self.wfile.write(content)

    def log_message(self, format: str, *args: Any) -> None:
        """The page asks every few seconds."""
