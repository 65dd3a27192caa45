"""Where a request comes from, for limits on signing in and joining."""

from ipaddress import IPv6Address, IPv6Network, ip_address
from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest


def client_address(request: HttpRequest) -> str:
    """The address that the outermost of `settings.PROXIES` proxies saw, or with none, that of the connection.

    Each proxy appends to X-Forwarded-For, so whatever stands further left is the client's own claim.
    An IPv6 address stands for its whole /64, since one subscriber has at least that many.
    """
    hops = [*request.META.get("HTTP_X_FORWARDED_FOR", "").split(","), request.META.get("REMOTE_ADDR", "")]
    return _parsed(hops[-1 - settings.PROXIES :][0]) or _parsed(hops[-1]) or "0.0.0.0"


def _parsed(hop: str) -> str | None:
    host = hop.strip()
    if host.startswith("[") or host.count(":") == 1:  # some proxies add the port
        host = host.lstrip("[").partition("]" if "]" in host else ":")[0]
    try:
        address = ip_address(host)
    except ValueError:
        return None
    if isinstance(address, IPv6Address):
        return str(address.ipv4_mapped or IPv6Network((int(address), 64), strict=False).network_address)
    return str(address)


def site_is_local() -> bool:
    """Whether the links that Hatan prints work only on this machine."""
    return urlsplit(settings.SITE_URL).hostname in settings.LOOPBACK
