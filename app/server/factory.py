"""Puts the app together. Every way of serving it starts here."""

from typing import Any

from dash import Dash
from flask import Flask, Response, request
from flask_compress import Compress
from werkzeug.exceptions import NotFound
from werkzeug.middleware.dispatcher import DispatcherMiddleware

from analysis.cache import Cache
from app import shell
from app.locations import ASSETS
from app.server import access, audio, context, failures
from app.server.config import ServerConfig
from app.server.source import Source, code_version

MAX_REQUEST_BYTES = 64 * 2**20


class VersionedDash(Dash):
    def interpolate_index(self, metas: str = "", *args: Any, **parts: Any) -> Any:
        metas += f'<meta name="polytract-version" content="{context.version()}">'
        return super().interpolate_index(metas, *args, **parts)  # type: ignore[no-untyped-call]


def create_app(config: ServerConfig) -> Flask:
    server = Flask(__name__, static_folder=None)
    server.config.update(
        DEBUG=False,
        MAX_CONTENT_LENGTH=MAX_REQUEST_BYTES,
        SOURCE=Source(config.results),
        VIEWS=Cache("views"),
    )
    code_version()  # of the code that is running, should the files be upgraded under it
    server.before_request(lambda: access.check_request(config))
    server.add_url_rule("/health", access.HEALTH_ENDPOINT, lambda: failures.plain("ok", 200))
    server.register_blueprint(audio.blueprint)
    failures.install(server)
    _compress(server)

    dash_app = VersionedDash(
        __name__,
        server=server,  # type: ignore[arg-type]
        assets_folder=str(ASSETS),
        assets_path_ignore=["^modules$"],  # imported by a script, not by the page
        routes_pathname_prefix="/",
        requests_pathname_prefix=config.prefix,
        title="Polytract",
        update_title=None,
        suppress_callback_exceptions=True,
        enable_mcp=False,
        add_log_handler=False,
    )
    shell.install(dash_app)

    policy = access.content_policy(list(dash_app.csp_hashes()))
    server.after_request(lambda response: access.protect(response, policy))
    server.after_request(_keep_static_files)
    if config.prefix != "/":
        mounts: dict[str, Any] = {config.prefix.rstrip("/"): server.wsgi_app}
        server.wsgi_app = DispatcherMiddleware(NotFound(), mounts)  # type: ignore[method-assign]
    return server


def _compress(server: Flask) -> None:
    Compress(server).compress_mimetypes_set |= {"application/octet-stream", "text/csv"}


def _keep_static_files(response: Response) -> Response:
    if not request.path.startswith(("/assets/", "/_dash-component-suites/", "/_favicon.ico")):
        return response
    response.make_sequence()  # Flask-Compress gives a stream neither gzip nor "304 Not Modified"
    if "m" in request.args or "v" in request.args:  # Dash's stamps: modification time and version
        return context.immutable(response)
    response.headers.setdefault("Cache-Control", "no-cache")  # kept, and checked before each use
    return response
