"""What pages and routes use while they answer a request.

A page is tied to the version that it was loaded with: `assets/version.js` sends that version
with every request, and data URLs hold it. Once the folder has been rebuilt, such requests are
refused and the page offers to reload, so it never mixes old results with new.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast
from urllib.parse import quote

from flask import Blueprint, Response, current_app, g, request

from analysis.cache import Cache
from analysis.store import Results
from app.server.source import Source, StaleError, version_of

View = TypeVar("View")

VERSION_HEADER = "X-Polytract-Version"
YEAR_SECONDS = 365 * 24 * 3600


def results() -> Results:
    """The results that the asking page shows; the same throughout a request."""
    if "results" not in g:
        source: Source = current_app.config["SOURCE"]
        current = source.current()
        wanted = g.get("version") or request.headers.get(VERSION_HEADER)
        if wanted and wanted != version_of(current):
            raise StaleError
        g.results = current
    return cast(Results, g.results)


def version() -> str:
    """Changes with the results, and with the code that presents them."""
    return version_of(results())


def url(path: str = "") -> str:
    """`path`, already quoted, under the app's prefix."""
    return f"{request.script_root}/{path.lstrip('/')}"


def data_url(*parts: str) -> str:
    """The address of a route of a `data_blueprint`. Each part is quoted."""
    return url("/".join(["data", version(), *(quote(part, safe="") for part in parts)]))


def audio_url(speaker: str, utterance: str) -> str:
    return data_url("audio", speaker, utterance)


def data_blueprint(name: str) -> Blueprint:
    """For routes whose answer depends on the address alone, so that browsers may keep it."""
    blueprint = Blueprint(name, __name__, url_prefix="/data/<version>")

    @blueprint.url_value_preprocessor
    def take_version(_endpoint: str | None, values: dict[str, Any] | None) -> None:
        g.version = (values or {}).pop("version")

    blueprint.after_request(immutable)
    return blueprint


def immutable(response: Response) -> Response:
    """Lets the browser keep a good answer for ever, but no cache that others share."""
    if response.status_code in (200, 206, 304):
        response.headers["Cache-Control"] = f"private, max-age={YEAR_SECONDS}, immutable"
    return response


def cached(key: tuple[object, ...], compute: Callable[[], View]) -> View:
    """A view of the current results, computed once for all workers. Keys are told apart by repr."""
    views: Cache = current_app.config["VIEWS"]
    full_key = repr((version(), key))
    view = views.get(full_key)
    if view is None:
        view = compute()
        views.set(full_key, view)
    return cast(View, view)
