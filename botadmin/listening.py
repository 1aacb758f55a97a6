"""The server's socket, and the addresses by which it can be reached."""

import errno
import ipaddress
import os
import socket
from contextlib import suppress

import ifaddr
from django.conf import settings
from django.core.management.base import CommandError

EVERYWHERE = ("0.0.0.0", "::")


def bind(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OverflowError:
        raise CommandError(f"There is no port {port}. Choose one from 1 to 65535.") from None
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            other = port + 1 if port < 65535 else 8000
            raise CommandError(
                f"Port {port} is in use, perhaps by another Slotsheet. Stop that, or run: serve --port {other}\n"
                f"端口 {port} 已被占用。请先关闭占用它的程序，或改用：serve --port {other}"
            ) from None
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise CommandError(f"Cannot listen on {host}:{port}: {cause}. Try another --host or --port.") from None


def own_addresses() -> list[str]:
    """This computer's IPv4 addresses, the likeliest one for the local network first."""
    found = [
        address.ip
        for adapter in ifaddr.get_adapters()
        for address in adapter.ips
        if isinstance(address.ip, str) and not address.ip.startswith(("127.", "169.254."))
    ]
    # Homes and schools use 192.168 and 10; 172 is more often a container's or a virtual machine's bridge.
    return sorted(found, key=lambda ip: (not ip.startswith("192.168."), not ip.startswith("10.")))


def announce(host: str, port: int) -> str:
    """Lets requests for this host in, makes shared links use it, and returns the address to open."""
    if host in EVERYWHERE:
        name = socket.gethostname()
        hosts = [*own_addresses(), name, f"{name}.local"]
    else:
        hosts = [f"[{host}]" if ":" in host else host]
    settings.ALLOWED_HOSTS += hosts
    settings.SLOTSHEET_LOCAL_URL = address = f"http://{hosts[0]}:{port}"
    if not settings.SLOTSHEET_URL and not _is_loopback(host):
        settings.SLOTSHEET_URL = address
    return settings.SLOTSHEET_URL or address


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"
