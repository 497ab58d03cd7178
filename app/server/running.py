"""Runs the app: on gunicorn, or on waitress where gunicorn cannot run."""

import errno
import socket
import sys
import threading
import webbrowser
from typing import Any

from flask import Flask

from app.server.access import check_listening
from app.server.config import ServerConfig, ServerError
from app.server.factory import create_app

THREADS_PER_WORKER = 4


def serve(config: ServerConfig, *, browser: bool) -> None:
    app = create_app(config)
    listener = _listen(config)
    everywhere = config.host in ("0.0.0.0", "::")
    host = "localhost" if everywhere else config.host
    url = f"http://{address(host, listener.getsockname()[1])}{config.prefix}"
    print(f"Polytract is at {url} (Ctrl+C stops it)", flush=True)
    # In a thread, because a text browser does not return until it is closed.
    opener = threading.Thread(target=webbrowser.open, args=(url,), daemon=True)
    if browser:
        opener.start()
        opener.join(timeout=1)
    run = run_waitress if sys.platform == "win32" else run_gunicorn
    run(app, listener, config)


def address(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def _listen(config: ServerConfig) -> socket.socket:
    family = socket.AF_INET6 if ":" in config.host else socket.AF_INET
    try:
        return socket.create_server((config.host, config.port), family=family)
    except OSError as error:
        where = address(config.host, config.port)
        if error.errno == errno.EADDRINUSE:
            raise ServerError(f"{where} is in use. Choose another port with --port.") from error
        raise ServerError(
            f"Cannot listen on {where}: {error.strerror}. Check --host and --port."
        ) from error


def gunicorn_settings(config: ServerConfig) -> dict[str, Any]:
    def check_addresses(addresses: list[Any]) -> None:
        for bound in addresses:
            if isinstance(bound, tuple):  # not a Unix socket
                try:
                    check_listening(bound[0], config)
                except ServerError as error:
                    sys.exit(f"Error: {error}")

    return {
        "bind": address(config.host, config.port),
        "workers": config.workers,
        "worker_class": "gthread",
        "threads": THREADS_PER_WORKER,
        "preload_app": True,  # a worker that dies is replaced at once
        "graceful_timeout": 5,
        "limit_request_line": 8190,
        "control_socket_disable": True,
        "loglevel": "warning",
        # The hooks see what --bind has made of `bind`, and then any sockets that were handed over.
        "on_starting": lambda arbiter: check_addresses(arbiter.cfg.address),
        "when_ready": lambda arbiter: check_addresses([s.getsockname() for s in arbiter.LISTENERS]),
    }


def run_gunicorn(app: Flask, listener: socket.socket, config: ServerConfig) -> None:
    from gunicorn.app.base import BaseApplication

    settings = gunicorn_settings(config) | {"bind": f"fd://{listener.detach()}"}

    class Application(BaseApplication):  # type: ignore[misc]
        def load_config(self) -> None:
            for name, value in settings.items():
                self.cfg.set(name, value)

        def load(self) -> Flask:
            return app

    Application().run()


def run_waitress(app: Flask, listener: socket.socket, config: ServerConfig) -> None:
    import waitress

    waitress.serve(
        app,
        sockets=[listener],
        threads=config.workers * THREADS_PER_WORKER,
        clear_untrusted_proxy_headers=False,  # `access` refuses them; nothing trusts them
    )
