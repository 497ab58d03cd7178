"""Who may be answered. Recordings of voices are personal data, so the default is this machine."""

import hmac
import ipaddress
import re

from flask import Response, request
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Forbidden, Unauthorized

from app.server.config import ServerConfig, ServerError

HEALTH_ENDPOINT = "health"
PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-IP")
REMEDY = (
    "Set POLYTRACT_PASSWORD, or set POLYTRACT_PROXY_AUTH=1 and POLYTRACT_HOST_NAMES "
    "if a proxy in front checks who is asking."
)


def is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host.strip("[]"))
    except ValueError:
        return host.lower() == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def check_listening(host: str, config: ServerConfig) -> None:
    if not (is_loopback(host) or config.authenticated):
        raise ServerError(
            f"Listening on {host or 'every address'} would open the recordings to anyone who "
            f"can reach this machine. {REMEDY}"
        )


def check_request(config: ServerConfig) -> None:
    if request.endpoint == HEALTH_ENDPOINT:
        return
    if config.password:
        _check_password(config.password)
    else:
        _check_local(config)
    if request.method == "POST" and request.headers.get("Sec-Fetch-Site") in (
        "cross-site",
        "same-site",
    ):
        raise Forbidden("Other sites may not send requests to Polytract.")


def _check_password(password: str) -> None:
    given = (request.authorization and request.authorization.get("password")) or ""
    if not hmac.compare_digest(given.encode(), password.encode()):
        challenge = WWWAuthenticate("Basic", {"realm": "Polytract", "charset": "UTF-8"})
        raise Unauthorized("Give the password, with any user name.", www_authenticate=challenge)


def _check_local(config: ServerConfig) -> None:
    # Catches a server started without our own check, and a proxy that nobody told us about.
    remote = request.remote_addr and not is_loopback(request.remote_addr)
    forwarded = any(name in request.headers for name in PROXY_HEADERS)
    if (remote or forwarded) and not config.proxy_auth:
        raise Forbidden(f"Polytract answers only on its own machine. {REMEDY}")
    # Any website can point a name of its own at loopback, and then read what is served there.
    name = re.sub(r":\d+$", "", request.host).lower()
    if not (is_loopback(name) or (config.proxy_auth and name in config.host_names)):
        raise Forbidden(f"Polytract does not answer to this host name. {REMEDY}")


def content_policy(script_hashes: list[str]) -> str:
    """The browser itself then refuses to load from, or send to, another host."""
    return "; ".join(
        [
            "default-src 'self'",
            " ".join(["script-src 'self'", *script_hashes]),
            "style-src 'self' 'unsafe-inline'",
            *(f"{kind}-src 'self' data: blob:" for kind in ("img", "media", "font", "connect")),
            "object-src 'none'",
            "base-uri 'none'",
            "form-action 'self'",
            "frame-ancestors 'none'",
        ]
    )


def protect(response: Response, policy: str) -> Response:
    response.headers["Content-Security-Policy"] = policy
    response.headers["Cross-Origin-Resource-Policy"] = "same-origin"
    response.headers["Referrer-Policy"] = "same-origin"
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers.setdefault("Cache-Control", "no-store")
    return response
