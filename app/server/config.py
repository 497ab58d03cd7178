"""The server's settings, and the environment variables that give them."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from analysis.errors import PolytractError

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 8050

_SWITCH = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}


class ServerError(PolytractError):
    """The server cannot start as it is set up."""


@dataclass(frozen=True)
class ServerConfig:
    results: Path
    host: str = DEFAULT_HOST
    port: int = DEFAULT_PORT
    prefix: str = "/"  # begins and ends with a slash
    password: str = field(default="", repr=False)
    proxy_auth: bool = False
    host_names: frozenset[str] = frozenset()  # by which that proxy's users reach the app
    workers: int = 2

    @property
    def authenticated(self) -> bool:
        return bool(self.password) or self.proxy_auth


def read_config(environment: Mapping[str, str] = os.environ) -> ServerConfig:
    """An empty variable counts as unset."""
    given = {name: value for name, value in environment.items() if value}
    if "POLYTRACT_RESULTS" not in given:
        raise ServerError("Set POLYTRACT_RESULTS to the folder that `polytract build` wrote.")
    return ServerConfig(
        results=Path(given["POLYTRACT_RESULTS"]).absolute(),
        host=given.get("POLYTRACT_HOST", DEFAULT_HOST).strip("[]"),
        port=_number(given, "PORT", DEFAULT_PORT, range(65536)),
        prefix=_prefix(given.get("POLYTRACT_PREFIX", "/")),
        password=given.get("POLYTRACT_PASSWORD", ""),
        proxy_auth=_switch(given, "POLYTRACT_PROXY_AUTH"),
        host_names=frozenset(
            given.get("POLYTRACT_HOST_NAMES", "").lower().replace(",", " ").split()
        ),
        workers=_number(given, "POLYTRACT_WORKERS", ServerConfig.workers, range(1, 65)),
    )


def _number(given: Mapping[str, str], name: str, default: int, allowed: range) -> int:
    text = given.get(name, str(default))
    if not text.isdecimal() or int(text) not in allowed:
        raise ServerError(f"{name} is {text!r}. Give a number from {allowed[0]} to {allowed[-1]}.")
    return int(text)


def _switch(given: Mapping[str, str], name: str) -> bool:
    text = given.get(name, "0")
    if text.lower() not in _SWITCH:
        raise ServerError(f"{name} is {text!r}. Give 1 or 0.")
    return _SWITCH[text.lower()]


def _prefix(text: str) -> str:
    parts = [part for part in text.split("/") if part]
    if not all(re.fullmatch(r"[\w~-][\w.~-]*", part, re.ASCII) for part in parts):
        raise ServerError(f"POLYTRACT_PREFIX is {text!r}. Give a plain path, such as /polytract.")
    return "/" + "".join(f"{part}/" for part in parts)
