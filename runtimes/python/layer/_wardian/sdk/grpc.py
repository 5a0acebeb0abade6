"""What the SDK gets for `grpc`."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from . import callbacks, requests

# The host puts its own address in each callback, so this one is never dialled.
PORT = 1


class Channel:
    def __init__(self, _target: str, **_options: object) -> None:
        pass

    def unary_unary(self, path: str, response_deserializer: Callable[[bytes], Any], **_options: object) -> object:
        method = path.rpartition("/")[2]
        return lambda request, **_options: requests.call(method, request, response_deserializer)

    # The SDK's stubs have streaming methods that it does not call. The host would refuse them.
    unary_stream = unary_unary


class Server:
    def __init__(self, **_options: object) -> None:
        pass

    def add_generic_rpc_handlers(self, services: tuple[dict[str, callbacks.Handler]]) -> None:
        callbacks.listen(services[0]["Invoke"])

    def add_registered_method_handlers(self, _service: str, _handlers: object) -> None:
        pass

    def add_insecure_port(self, address: str) -> int:
        return PORT

    async def start(self) -> None:
        pass

    async def stop(self, grace: float | None) -> None:
        """The host still calls delete hooks after the program has ended."""


grpc = SimpleNamespace(
    # The SDK works around faults of older versions.
    __version__="1.99.0",
    _utilities=SimpleNamespace(first_version_is_lower=lambda *_versions: False),
    RpcError=requests.RpcError,
    StatusCode=requests.StatusCode,
    aio=SimpleNamespace(server=Server, Server=Server),
    experimental=SimpleNamespace(aio=SimpleNamespace(init_grpc_aio=lambda: None)),
    insecure_channel=Channel,
    method_handlers_generic_handler=lambda _service, handlers: handlers,
    unary_unary_rpc_method_handler=lambda behaviour, request_deserializer, **_: callbacks.Handler(
        behaviour, request_deserializer
    ),
)
