"""`os.environ`, asking the host, since WASI's list makes a variable that is not granted look unset."""

from collections.abc import Iterator, Mapping

from wit_world.imports import environment


class Environment(Mapping[str, str]):
    def __getitem__(self, name: str) -> str:
        value = environment.look_up(name)
        if value is None:
            raise KeyError(name)
        return value

    def __iter__(self) -> Iterator[str]:
        return (name for name, _ in environment.names())

    def __len__(self) -> int:
        return len(environment.names())
