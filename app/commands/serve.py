"""`polytract serve`."""

import os
from pathlib import Path

from app.server.access import check_listening
from app.server.config import ServerConfig, read_config
from app.server.running import serve


def configure(folder: Path, host: str | None, port: int | None) -> ServerConfig:
    """The environment's settings, with the command's options on top."""
    options = {"POLYTRACT_RESULTS": folder, "POLYTRACT_HOST": host, "PORT": port}
    given = {name: str(value) for name, value in options.items() if value is not None}
    config = read_config({**os.environ, **given})
    check_listening(config.host, config)
    return config


def run(folder: Path, *, host: str | None, port: int | None, browser: bool) -> None:
    serve(configure(folder, host, port), browser=browser)
