"""The modules of `google.protobuf`, as far as the SDK and its generated `_pb2` files use them."""

from types import SimpleNamespace
from typing import Any

from . import values
from .messages import Empty, Message, define_file


def _ignore(*_arguments: object) -> None:
    pass


def _build(descriptor: bytes, _module: str, names: dict[str, Any]) -> None:
    names.update(define_file(descriptor))


_pool = SimpleNamespace(AddSerializedFile=bytes)
_builder = SimpleNamespace(BuildMessageAndEnumDescriptors=_ignore, BuildTopDescriptorsAndMessages=_build)

google = SimpleNamespace(
    protobuf=SimpleNamespace(
        any_pb2=SimpleNamespace(),
        # A generated file adds options and offsets to its descriptors unless this is set.
        descriptor=SimpleNamespace(_USE_C_DESCRIPTORS=True),
        descriptor_pool=SimpleNamespace(Default=lambda: _pool),
        empty_pb2=SimpleNamespace(Empty=Empty),
        internal=SimpleNamespace(builder=_builder),
        message=SimpleNamespace(Message=Message),
        runtime_version=SimpleNamespace(ValidateProtobufRuntimeVersion=_ignore, Domain=SimpleNamespace(PUBLIC=2)),
        struct_pb2=values,
        symbol_database=SimpleNamespace(Default=_ignore),
    )
)
