"""`polytract serve`."""

import os
from pathlib import Path

from app.server.config import read_config
from app.server.running import serve


def run(folder: Path, *, host: str | None, port: int | None, browser: bool) -> None:
    options = {"POLYTRACT_RESULTS": folder, "POLYTRACT_HOST": host, "PORT": port}
    given = {name: str(value) for name, value in options.items() if value is not None}
    serve(read_config({**os.environ, **given}), browser=browser)
