"""Where a request really comes from, whom we answer, and what a browser may do with the answer."""

import secrets
from collections.abc import Iterable
from contextlib import suppress
from ipaddress import ip_address, ip_network
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import Flask, Response, abort, g, request
from werkzeug.middleware.proxy_fix import ProxyFix

from playground.live.host import Site
from playground.reach import is_loopback, reach_of
from playground.server.hosting import Hosting

# Plotly styles its elements inline. With no `frame-ancestors`, any page may embed this one.
_POLICY = (
    "default-src 'none'; script-src 'self' 'nonce-{nonce}'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data: blob:; connect-src 'self'; base-uri 'none'; form-action 'none'"
)


def _host_name(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _under_prefix(app: WSGIApplication, prefix: str) -> WSGIApplication:
    """Serve below `prefix`, whether or not the proxy takes it off the path."""

    def prefixed(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if f"{environ['PATH_INFO']}/".startswith(f"{prefix}/"):
            environ["PATH_INFO"] = environ["PATH_INFO"].removeprefix(prefix) or "/"
        environ["SCRIPT_NAME"] = prefix
        return app(environ, start_response)

    return prefixed


def client_address() -> str:
    """For limits. An IPv6 client can pick any address in its /64, so that counts as one."""
    with suppress(ValueError):
        address = ip_address(request.remote_addr or "")
        address = getattr(address, "ipv4_mapped", None) or address
        return str(ip_network((address, 64), strict=False) if address.version == 6 else address)
    return ""


def site(hosting: Hosting, network_url: str | None) -> Site:
    """The address that this request's page should give to others."""
    if hosting.public_url:
        url = hosting.public_url.rstrip("/") + "/"
    elif network_url and is_loopback(_host_name(request.host)):
        url = network_url
    else:
        # The browser knows whether it came by https, even where a proxy does not pass that on.
        scheme = "https" if request.is_secure else "http"
        url = f"{request.origin or f'{scheme}://{request.host}'}{request.script_root}/"
    return Site(url, reach_of(url))


def install(app: Flask, hosting: Hosting) -> None:
    wsgi_app: WSGIApplication = app.wsgi_app
    if hosting.prefix:
        wsgi_app = _under_prefix(wsgi_app, hosting.prefix)
    if hops := hosting.trusted_proxies:
        wsgi_app = ProxyFix(wsgi_app, x_for=hops, x_proto=1, x_host=1, x_prefix=1)
    app.wsgi_app = wsgi_app  # type: ignore[method-assign, assignment]
    public_host = urlsplit(hosting.public_url or "").netloc.lower()

    @app.before_request
    def refuse_other_sites() -> None:
        g.nonce = secrets.token_urlsafe(16)
        # Another site can point its own name at 127.0.0.1, and so pass the Origin check.
        name = _host_name(request.host)
        is_ours = is_loopback(name) or (public_host and name == _host_name(public_host))
        if is_loopback(hosting.host) and not is_ours:
            abort(403, f"This server does not answer to {request.host}. See its --public-url flag.")
        if request.endpoint == "socket":
            # Browsers let any site open a websocket to any other, but do say who is asking.
            origin = request.origin
            ours = request.host.lower(), public_host or request.host.lower()
            if origin is not None and origin.partition("://")[2].lower() not in ours:
                abort(403, f"Only this server's own page may connect, not {origin}.")
            # Compressing a frame takes longer than training for it, and saves almost nothing.
            request.environ.pop("HTTP_SEC_WEBSOCKET_EXTENSIONS", None)

    @app.after_request
    def restrict_the_browser(response: Response) -> Response:
        response.headers["Content-Security-Policy"] = _POLICY.format(nonce=g.nonce)
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Referrer-Policy"] = "same-origin"
        return response
