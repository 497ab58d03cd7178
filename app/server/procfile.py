"""The gunicorn configuration that the Procfile names: `polytract serve`'s own."""

import sys

from flask import Flask

from analysis.errors import PolytractError
from app.server.config import read_config
from app.server.factory import create_app
from app.server.running import gunicorn_settings

globals().update(gunicorn_settings(read_config()), wsgi_app=f"{__name__}:load()")


def load() -> Flask:
    try:
        return create_app(read_config())
    except PolytractError as error:
        sys.exit(f"Error: {error}")
