"""Posts to an address that an admin chose, without letting that reach the operator's own networks."""

import http.client
import socket
import ssl
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

from django.conf import settings

TIMEOUT_SECONDS = 10.0
_NAT64 = ip_network("64:ff9b::/96")


class RefusedAddress(Exception):
    pass


def is_allowed(text: str) -> bool:
    """Whether an IP address is public, or in a network that the operator has opened."""
    address = _unwrapped(ip_address(text))
    if any(address in network for network in settings.WEBHOOK_NETWORKS):
        return True
    site_local = isinstance(address, IPv6Address) and address.is_site_local
    return address.is_global and not (address.is_multicast or address.is_reserved or site_local)


def post(url: str, headers: Mapping[str, str], body: bytes) -> str:
    """The answer's status, or a code for why there was none. It follows no redirect and uses no proxy."""
    parts, deadline = urlsplit(url), time.monotonic() + TIMEOUT_SECONDS
    secure, host = parts.scheme == "https", parts.hostname or ""
    link = http.client.HTTPConnection(host, parts.port or (443 if secure else 80))
    link.default_port = 443 if secure else 80
    try:
        link.sock = _connect(host, link.port, deadline)
        # A socket's timeout starts again with each byte, so a trickle needs a limit of its own.
        with link.sock.dup() as twin:
            watchdog = threading.Timer(deadline - time.monotonic(), _hang_up, [twin])
            watchdog.start()
            try:
                if secure:
                    link.sock = _tls().wrap_socket(link.sock, server_hostname=host)
                link.request("POST", (parts.path or "/") + (parts.query and f"?{parts.query}"), body, headers)
                with link.getresponse() as response:
                    return str(response.status)
            finally:
                watchdog.cancel()
    except RefusedAddress:
        return "refused_address"
    except socket.gaierror, UnicodeError:
        return "unknown_host"
    except (OSError, http.client.HTTPException) as error:
        if time.monotonic() >= deadline:
            return "timeout"
        return "tls" if isinstance(error, ssl.SSLError) else "no_connection"
    finally:
        link.close()


def _connect(host: str, port: int, deadline: float) -> socket.socket:
    """Connects to the very address that was checked: a second look-up could give another."""
    addresses = [str(found[4][0]) for found in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
    allowed = [address for address in addresses if is_allowed(address)]
    failure: Exception = RefusedAddress()
    for tried, address in enumerate(allowed):
        try:
            share = max(0.01, deadline - time.monotonic()) / (len(allowed) - tried)
            connected = socket.create_connection((address, port), share)
        except OSError as error:
            failure = error
        else:
            connected.settimeout(TIMEOUT_SECONDS)
            return connected
    raise failure


def _unwrapped(address: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address


def _hang_up(connected: socket.socket) -> None:
    with suppress(OSError):
        connected.shutdown(socket.SHUT_RDWR)


@cache
def _tls() -> ssl.SSLContext:
    return ssl.create_default_context()
