"""A proxy, a name server and a certificate authority, none of which reaches beyond loopback."""

import asyncio
import base64
import datetime
import socket
import ssl
from contextlib import asynccontextmanager, suppress
from urllib.parse import urlsplit

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from footnoted.hosts import address_of


class Proxy:
    """Speaks HTTP and SOCKS5 on one port, as Clash does, and finds every host on loopback."""

    def __init__(self, login=None):
        self.address = ""
        self.login = login  # as USER:PASSWORD
        self.refusal = None  # the status of every HTTP reply
        self.asked = []  # each protocol and host

    async def handle(self, reader, writer):
        with suppress(OSError, asyncio.IncompleteReadError, asyncio.CancelledError):
            first = await reader.readexactly(1)
            greet = self._socks if first == b"\x05" else self._http
            if target := await greet(first, reader, writer):
                port, head = target
                site_reader, site_writer = await asyncio.open_connection("127.0.0.1", port)
                site_writer.write(head)
                await asyncio.gather(_copy(reader, site_writer), _copy(site_reader, writer))
        writer.close()

    async def _http(self, first, reader, writer):
        head = first + await reader.readuntil(b"\r\n\r\n")
        method, target = head.decode().split()[:2]
        url = urlsplit(f"//{target}" if method == "CONNECT" else target)
        self.asked.append(("http", url.hostname))
        unknown = self.login and base64.b64encode(self.login.encode()) not in head
        if status := (407 if unknown else self.refusal):
            writer.write(b"HTTP/1.1 %d No\r\nContent-Length: 0\r\n\r\n" % status)
            return None
        if method != "CONNECT":
            return url.port, head
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        return url.port, b""

    async def _socks(self, _, reader, writer):
        async def counted():
            return await reader.readexactly((await reader.readexactly(1))[0])

        method = 2 if self.login else 0
        if method not in await counted():
            writer.write(b"\x05\xff")
            return None
        writer.write(bytes([5, method]))
        if self.login:
            await reader.readexactly(1)
            known = (await counted() + b":" + await counted()).decode() == self.login
            writer.write(bytes([1, not known]))
            if not known:
                return None
        named = (await reader.readexactly(4))[3] == 3
        host = (await counted()).decode() if named else socket.inet_ntoa(await reader.read(4))
        self.asked.append(("socks", host))
        port = int.from_bytes(await reader.readexactly(2))
        writer.write(b"\x05\x00\x00\x01" + bytes(6))
        return port, b""


async def _copy(reader, writer):
    with suppress(OSError):
        while data := await reader.read(65536):
            writer.write(data)
    writer.close()


@asynccontextmanager
async def listening(handle, context=None):
    """Serve connections on loopback, and give the port."""
    server = await asyncio.start_server(handle, "127.0.0.1", 0, ssl=context)
    yield server.sockets[0].getsockname()[1]
    server.close()


@asynccontextmanager
async def running_proxy(login=None):
    proxy = Proxy(login)
    async with listening(proxy.handle) as port:
        proxy.address = f"127.0.0.1:{port}"
        yield proxy


def fake_names(monkeypatch):
    """Resolve only the names in the dict that is returned, and connect only to loopback."""
    names = {"localhost": ["127.0.0.1"]}
    resolve, connect = socket.getaddrinfo, socket.socket.connect

    def getaddrinfo(host, port, *options, **named):
        host = host.decode() if isinstance(host, bytes) else host
        found = [str(address_of(host))] if address_of(host) else names.get(host)
        if not found:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return [entry for one in found for entry in resolve(one, port, type=socket.SOCK_STREAM)]

    def to_loopback(self, address):
        """Stand in for a tunnel device, which takes connections to any address."""
        dialled[self.fileno()] = address
        connect(self, ("::ffff:127.0.0.1" if ":" in address[0] else "127.0.0.1", address[1]))

    dialled, peer = {}, socket.socket.getpeername

    def getpeername(self):
        real, claimed = peer(self), dialled.get(self.fileno())
        return claimed if claimed and claimed[1] == real[1] else real

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    monkeypatch.setattr(socket.socket, "connect", to_loopback)
    monkeypatch.setattr(socket.socket, "getpeername", getpeername)
    return names


def own_certificate(folder, name):
    """Return a server's context for a name, and the PEM file that a client must trust."""
    key = ec.generate_private_key(ec.SECP256R1())
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(subject, subject, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName(name)]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem, public, private = serialization.Encoding.PEM, folder / "cert.pem", folder / "key.pem"
    public.write_bytes(certificate.public_bytes(pem))
    form = serialization.PrivateFormat.PKCS8
    private.write_bytes(key.private_bytes(pem, form, serialization.NoEncryption()))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(public, private)
    return context, public
