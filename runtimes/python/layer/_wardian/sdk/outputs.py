"""Looks inside the SDK's outputs. A newer SDK keeps one future in each, and an older one keeps four.

Nothing here uses `getattr` on an output, which would make another.
"""

from asyncio import Future, isfuture
from typing import Any


def futures_of(output: object) -> list[Future[Any]]:
    return [value for value in vars(output).values() if isfuture(value)]


def value_future(output: object) -> Future[Any]:
    """The future that ends last."""
    fields: dict[str, Future[Any]] = vars(output)
    return fields["_data"] if "_data" in fields else fields["_future"]


def settled_part(output: object, part: str) -> Any:
    """`part` is `is_secret` or `resources`. The result is `None` if the output has not got that far."""
    fields = vars(output)
    future = fields["_data"] if "_data" in fields else fields[f"_{part}"]
    if not future.done() or future.cancelled() or future._exception is not None:
        return None
    return getattr(future.result(), part) if "_data" in fields else future.result()


def settled_value(output: object) -> object:
    """The output's `value_future` must have a result."""
    result = value_future(output).result()
    return result.value if "_data" in vars(output) else result
