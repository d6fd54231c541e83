"""Host names and addresses, and lists of them as people write those in settings."""

import re
import socket
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from urllib.parse import urlsplit

Address = IPv4Address | IPv6Address
# Clash, sing-box, Surge and their like resolve every name into this range, which says nothing.
FAKE_IP = ip_network("198.18.0.0/15")

# The start of an IPv4 address, as Windows and macOS write a range: 192.168.* and 169.254/16.
_SHORT_RANGE = re.compile(r"(?P<start>\d+(?:\.\d+){0,2})(?:(?:\.\*)+|/(?P<bits>\d+))")


def address_of(host: str) -> Address | None:
    """Return the address that a host spells out, or None if the host is a name."""
    host = host.rstrip(".")
    with suppress(ValueError):
        address = ip_address(host)
        return getattr(address, "ipv4_mapped", None) or address
    with suppress(OSError, ValueError):
        return IPv4Address(socket.inet_aton(host))  # the older spellings, such as 127.1
    return None


def is_loopback(host: str) -> bool:
    """Whether a host means this machine, whatever a name server says."""
    if address := address_of(host):
        return address.is_loopback or address.is_unspecified
    return host.lower().rstrip(".").rpartition(".")[2] == "localhost"


@dataclass(frozen=True)
class HostPattern:
    """A name with its subdomains, or a range of addresses, on one port or on all."""

    hosts: str | IPv4Network | IPv6Network
    port: int | None = None

    @classmethod
    def parse(cls, text: str) -> "HostPattern":
        """Raises `ValueError`."""
        text = text.strip()
        if short := _SHORT_RANGE.fullmatch(text):
            given = short["start"].split(".")
            text = f"{'.'.join([*given, '0', '0', '0'][:4])}/{short['bits'] or 8 * len(given)}"
        # A range with a mistake in it must not pass for an address followed by a path.
        if re.fullmatch(r"([\d.]+|[\da-fA-F]*:[\da-fA-F]*:[\da-fA-F:.]*)(/.+)?", text):
            return cls(ip_network(text, strict=False))
        url = urlsplit(text if "://" in text else f"//{text}")
        host = (url.hostname or "").removeprefix("*.").strip(".")
        if re.fullmatch(r"[\d.]+|.*:.*", host):
            return cls(ip_network(host), url.port)
        name = host.encode("idna").decode()
        if not re.fullmatch(r"[\w*.-]*\w[\w*.-]*", name):
            raise ValueError("not a host name")
        return cls(name, url.port)

    def covers(self, host: str, port: int) -> bool:
        if self.port not in (None, port):
            return False
        if isinstance(self.hosts, str):
            name = host.lower().rstrip(".")
            return fnmatchcase(name, self.hosts) or fnmatchcase(name, f"*.{self.hosts}")
        address = address_of(host)
        return address is not None and address in self.hosts


def host_patterns(entries: list[str]) -> list[HostPattern]:
    """Raises `ValueError`, which names the entry that is wrong."""
    patterns = []
    for entry in entries:
        try:
            patterns.append(HostPattern.parse(entry))
        except ValueError:
            shown = entry.rpartition("@")[2]  # without any password
            raise ValueError(
                f"{shown!r} is not a host name, an address or a range such as 10.0.0.0/8"
            ) from None
    return patterns
