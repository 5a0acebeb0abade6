"""HTTP clients. Each gets a socket that hands the request to the host, and reads back the host's response."""

import errno
import io
import re
import socket
from http import HTTPStatus
from typing import Any

from ..core.errors import UnsupportedError
from ..core.host_calls import HostCallError, call_host
from ..modules import hooks

# The host frames the message itself.
_FRAMING_HEADERS = ("connection", "content-length", "expect", "host", "transfer-encoding")


class _Silence(io.BytesIO):
    """The response of a server that has not answered in time."""

    def read(self, _size: int | None = -1, /) -> bytes:
        raise TimeoutError("timed out")

    readline = read


class HttpSocket:
    """It serves one exchange. That takes place once the request is whole, so a failure comes where connecting would."""

    def __init__(self, address: tuple[str, int], timeout: object = None, *_args: object, **_kwargs: object) -> None:
        self._address = address
        self.settimeout(timeout)
        self._sent = bytearray()
        self._response = io.BytesIO()
        # `ssl` sets this.
        self.scheme = "http"

    def settimeout(self, timeout: object) -> None:
        self._timeout = timeout if isinstance(timeout, (int, float)) else socket.getdefaulttimeout()

    def sendall(self, data: Any) -> None:
        self._sent += data
        end = self._sent.find(b"\r\n\r\n")
        if end < 0:
            return
        line, *fields = self._sent[:end].decode("latin-1").split("\r\n")
        headers: dict[str, str] = {}
        for field in fields:
            name, _, value = field.partition(":")
            value = value.strip(" \t")
            earlier = headers.get(name.lower())
            headers[name.lower()] = value if earlier is None else f"{earlier}, {value}"
        body = self._body(headers, end + 4)
        if body is not None:
            self._sent.clear()
            method, target, _ = line.split(" ")
            response = self._exchange(method, target, headers, body)
            self._response = _Silence() if response is None else io.BytesIO(response)

    def _body(self, headers: dict[str, str], start: int) -> bytes | None:
        """`None` while more is to come."""
        if headers.get("transfer-encoding") != "chunked":
            is_whole = len(self._sent) - start >= int(headers.get("content-length", 0))
            return bytes(self._sent[start:]) if is_whole else None
        if not self._sent.endswith(b"0\r\n\r\n"):
            return None
        chunks = io.BytesIO(self._sent[start:])
        body: list[bytes] = []
        while line := chunks.readline():
            size = int(line, 16)
            if size == 0:
                return b"".join(body)
            body.append(chunks.read(size))
            chunks.readline()
        return None

    def _exchange(self, method: str, target: str, headers: dict[str, str], body: bytes) -> bytes | None:
        """`None` if the time has run out."""
        name, port = self._address
        name = f"[{name}]" if ":" in name else name
        if method == "CONNECT" or "upgrade" in headers or not target.startswith("/"):
            raise UnsupportedError("a request's own proxy, or an upgrade,", "set `HTTPS_PROXY`, which the host honours")
        if re.sub(r"\.?(:\d+)?$", "", headers.get("host", name)).lower() != name.rstrip(".").lower():
            raise UnsupportedError("a `Host` header that is not the URL's host", "name the host in the URL")
        sent = {key: value.encode("latin-1") for key, value in headers.items() if key not in _FRAMING_HEADERS}
        if headers.get("content-length") == "0":
            sent["content-length"] = b"0"
        inputs = {
            "method": method,
            "url": f"{self.scheme}://{name}:{port}{target}",
            "headers": sent,
            "body": body,
            "redirect": "manual",
            "timeout": self._timeout * 1000 if self._timeout else None,
        }
        try:
            reply = call_host("http", inputs)
        except HostCallError as error:
            raise ConnectionError(errno.ECONNREFUSED, str(error)) from error
        if "error" in reply:
            return None
        status = int(reply["status"])
        # The version tells the client that the connection ends with this response.
        lines = [f"HTTP/1.0 {status} {HTTPStatus(status).phrase if status in HTTPStatus else ''}"]
        lines += [
            f"{key}: {bytes(value).decode('latin-1')}"
            for key, value in reply["headerList"]
            if key not in ("connection", "keep-alive", "transfer-encoding")
        ]
        return "\r\n".join([*lines, "", ""]).encode("latin-1") + bytes(reply["body"])

    def send(self, data: Any) -> int:
        self.sendall(data)
        return len(data)

    def recv(self, size: int) -> bytes:
        return self._response.read(size)

    def makefile(self, *_args: object, **_kwargs: object) -> io.BytesIO:
        return self._response

    def getpeername(self) -> tuple[str, int]:
        return self._address

    def getpeercert(self, binary_form: bool = False) -> None:
        raise UnsupportedError("a server's certificate", "leave its check to the host, which uses the system's roots")

    def _ignore(self, *_args: object) -> None:
        pass

    close = setsockopt = shutdown = selected_alpn_protocol = _ignore


def patch_client(client: hooks.Module) -> None:
    connect = client.HTTPConnection.connect

    def connect_to_host(connection: Any) -> None:
        connection._create_connection = HttpSocket
        connect(connection)

    client.HTTPConnection.connect = connect_to_host


def patch_urllib(request: hooks.Module) -> None:
    """The host applies the user's proxy."""
    request.getproxies = request.getproxies_environment = dict


def patch_urllib3(connection: hooks.Module) -> None:
    connection.create_connection = HttpSocket


def patch_httpcore(backend: hooks.Module) -> None:
    backend.SyncBackend.connect_tcp = lambda _, host, port, timeout=None, **_options: backend.SyncStream(
        HttpSocket((host, port), timeout)
    )
