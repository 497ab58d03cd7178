"""What the browser is told when a request fails: a sentence, never a traceback."""

from flask import Flask, Response, current_app, g
from werkzeug.exceptions import HTTPException, InternalServerError

from analysis.errors import PolytractError, ResultsError
from app.server.source import Source, StaleError


def install(server: Flask) -> None:
    server.register_error_handler(HTTPException, _refused)
    server.register_error_handler(InternalServerError, _crashed)
    server.register_error_handler(ResultsError, _unreadable)
    server.register_error_handler(PolytractError, lambda error: plain(str(error), 400))


def plain(message: str, status: int) -> Response:
    return Response(message, status, mimetype="text/plain")


def _refused(error: HTTPException) -> Response:
    return Response(error.description, error.code, error.get_headers(), mimetype="text/plain")


def _crashed(_error: InternalServerError) -> Response:
    if _rebuilt_meanwhile():
        return _refused(StaleError())
    return plain("Polytract could not answer. The server's log has the details.", 500)


def _unreadable(error: ResultsError) -> Response:
    if _rebuilt_meanwhile():
        return _refused(StaleError())
    current_app.logger.error("%s", error)
    return plain(str(error), 503)


def _rebuilt_meanwhile() -> bool:
    """A build that ends during a request may remove files which that request has yet to read."""
    source: Source = current_app.config["SOURCE"]
    try:
        return "results" in g and source.current() is not g.results
    except ResultsError:
        return False
