"""Enough of a language layer to show that the contract does not lean on Rust. It has no options or callbacks."""

from .outputs import Output, secret
from .reactor import Program
from .resources import Resource, config, export

__all__ = ["Output", "Program", "Resource", "config", "export", "secret"]
