"""Prints the seconds that the reference engine takes to load a workload into dataclasses, at best of three."""

import sys
import time
from dataclasses import dataclass, field

import xcl


@dataclass
class Health:
    path: str
    interval: int = 10


@dataclass
class Volume:
    source: str
    name: str = xcl.field(label=True, default="")


@dataclass
class Listener:
    port: int
    tls: bool = False
    name: str = xcl.field(label=True, default="")


@dataclass
class Postgres:
    location: str
    port: int = 5432
    subtype: str = xcl.field(label=True, default="")
    name: str = xcl.field(label=True, default="")


@dataclass
class App:
    image: str
    replicas: int = 2
    host: str | None = None
    tags: list[str] = field(default_factory=list)
    ports: dict[str, int] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)
    health: Health | None = None
    volume: list[Volume] = field(default_factory=list)
    listener: dict[str, Listener] = field(default_factory=dict)
    name: str = xcl.field(label=True, default="")


def load(directory: str) -> float:
    """Times one load, without starting the engine and without state on disk."""
    registry = xcl.LocalRegistry()
    registry.register_type(App, "app")
    registry.register_type(Postgres, "database", "postgres")
    with xcl.Config(registries=[registry]) as config:
        start = time.perf_counter()
        config.apply(directory)
        if not config.all(App):
            sys.exit("the workload has no apps")
        return time.perf_counter() - start


if __name__ == "__main__":
    print(min(load(sys.argv[1]) for _ in range(3)))
