"""The functions of the SDK that the layer wraps, with one module for each subject."""

from . import callbacks, config, dynamic, invokes, log, outputs, resources, waits


def install() -> None:
    for subject in (callbacks, config, dynamic, invokes, log, outputs, resources, waits):
        subject.install()
