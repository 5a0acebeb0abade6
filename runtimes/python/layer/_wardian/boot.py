"""The layer's entry. The engine calls these three functions, which are the WIT's reactor."""

import gc
import sys

from wit_world.imports import types

from . import lifecycle
from .core import host, positions
from .core.loop import loop
from .diagnosis.snapshot import take_snapshot
from .modules import importer
from .sdk import callbacks, launch, seams
from .stdlib import install as install_stdlib

# A program makes many objects that last, and few cycles. CPython's own threshold is 2,000.
OBJECTS_BETWEEN_COLLECTIONS = 30_000

# The layer's own frames must not take a program past a depth that CPython allows it.
FRAMES_OF_LAYER = 50


def start() -> types.Progress:
    host.load()
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    sys.setrecursionlimit(sys.getrecursionlimit() + FRAMES_OF_LAYER)
    loop.attach(callbacks.serve, take_snapshot, lifecycle.settle_failures)
    positions.install()
    importer.install()
    install_stdlib()
    seams.install()
    launch.launch()
    return lifecycle.finish_turn()


def deliver(events: list[types.Event]) -> types.Progress:
    for event in events:
        loop.accept(event)
    return lifecycle.finish_turn()


def inspect() -> types.Snapshot:
    return take_snapshot()
