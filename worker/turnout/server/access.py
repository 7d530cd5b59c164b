"""Who may call the server, and how much they may send."""

import asyncio
import hmac
from ipaddress import ip_address
from urllib.parse import urlsplit

from aiohttp import web
from aiohttp.http_exceptions import HttpProcessingError
from aiohttp.typedefs import Handler, Middleware

from turnout.errors import ConfigError
from turnout.server.problems import Problem
from turnout.settings import Settings

_API = "/v1/"
"""All that reads or changes users' text is under it. The rest is open to probes and scrapers."""


def access_control(settings: Settings) -> Middleware:
    """Raises ConfigError for a server that other machines could call without a token."""
    token = _token(settings)
    in_flight = 0

    @web.middleware
    async def control(request: web.Request, handler: Handler) -> web.StreamResponse:
        nonlocal in_flight
        if token is None:
            _require_local_name(request)
        if not request.path.startswith(_API):
            return await handler(request)
        _require_same_origin(request)
        if token is not None:
            _require_token(request, token)
        if in_flight >= settings.server_max_calls:
            detail = f"{in_flight} requests are under way (server_max_calls). Send this one again."
            raise Problem(429, "too_many_calls", detail)
        in_flight += 1
        try:
            return await handler(request)
        finally:
            in_flight -= 1

    return control


async def read_body(request: web.Request, settings: Settings) -> bytes:
    limit = settings.server_max_body
    too_large = Problem(413, "too_large", f"The body is over {limit:,} bytes (server_max_body).")
    if (request.content_length or 0) > limit:
        raise too_large
    if request.headers.get("Content-Encoding", "identity").lower() != "identity":
        raise Problem(415, "compressed", "Send the body uncompressed.", "Content-Encoding")
    body = bytearray()
    try:
        async with asyncio.timeout(settings.server_timeout):
            while len(body) <= limit and (chunk := await request.content.readany()):
                body += chunk
    except TimeoutError:
        raise Problem(408, "slow_body", "The body did not arrive in time (server_timeout).") from None
    except (ConnectionError, HttpProcessingError, web.RequestPayloadError):
        raise Problem(400, "not_json", "The body was cut short.") from None
    if len(body) > limit:
        raise too_large
    return bytes(body)


def _token(settings: Settings) -> bytes | None:
    token = settings.server_token.get_secret_value().strip() if settings.server_token else ""
    if not (token.isascii() and token.isprintable()):
        raise ConfigError("server_token must be printable ASCII, since it travels in a header.")
    if not token and not _is_loopback(settings.server_host):
        raise ConfigError(
            f"Other machines can reach {settings.server_host}, so the server needs a token. "
            "Set TURNOUT_SERVER_TOKEN, for example to what `openssl rand -hex 32` prints."
        )
    return token.encode() or None


def _is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def _require_local_name(request: web.Request) -> None:
    """A site can point its own name at 127.0.0.1 (DNS rebinding), and is then the same origin."""
    try:
        name = urlsplit(f"//{request.headers.get('Host', 'localhost')}").hostname or ""
    except ValueError:
        name = ""
    if not _is_loopback(name):
        detail = "Without server_token, the server answers only as localhost or 127.0.0.1."
        raise Problem(403, "wrong_host", detail, "Host")


def _require_same_origin(request: web.Request) -> None:
    """Browsers set both headers, and no page can forge them. Other clients send neither."""
    site, origin = request.headers.get("Sec-Fetch-Site"), request.headers.get("Origin")
    if site is not None:
        is_own = site in ("same-origin", "none")
    else:
        is_own = origin is None or origin.partition("://")[2].lower() == request.host.lower()
    if not is_own:
        raise Problem(403, "cross_site", "Another site's page may not call this server.", "Origin")


def _require_token(request: web.Request, token: bytes) -> None:
    scheme, _, given = request.headers.get("Authorization", "").partition(" ")
    matches = hmac.compare_digest(given.strip().encode(errors="replace"), token)
    if scheme.lower() != "bearer" or not matches:
        raise Problem(401, "unauthorized", "Send `Authorization: Bearer` with the token.", "Authorization")
