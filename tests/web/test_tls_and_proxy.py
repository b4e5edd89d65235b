import asyncio
import ssl
from base64 import b64encode
from contextlib import AsyncExitStack, closing, suppress
from datetime import UTC, datetime
from urllib.parse import quote

import aiohttp
import certifi
import pytest
import trustme
from yarl import URL

from job import tls
from job.errors import Cause
from job.storage.github import Api
from tests.support import published_by, urls_of
from tests.web.support import closed_port, error_of, get

PASSWORD = "s3cr@t:/ä€ %41"
LOGIN = b64encode(f"jo:{PASSWORD}".encode())


async def relay(reader, writer, port, first=b""):
    async def pipe(source, sink):
        with closing(sink), suppress(OSError):
            while data := await source.read(65_536):
                sink.write(data)

    far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
    far_writer.write(first)
    await asyncio.gather(pipe(reader, far_writer), pipe(far_reader, writer))


@pytest.fixture
async def listen():
    async def start(handle, **options):
        server = await asyncio.start_server(handle, "127.0.0.1", 0, **options)
        stack.callback(server.close)
        return server.sockets[0].getsockname()[1]

    async with AsyncExitStack() as stack:
        yield start


@pytest.fixture(scope="module")
def authority():
    return trustme.CA()


@pytest.fixture
def secure(listen):
    """Puts a site behind TLS."""

    async def secure(site, certificate):
        context, plain = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), URL(site.url()).port
        certificate.configure_cert(context)
        site.paper.origin = f"https://127.0.0.1:{await listen(lambda *ends: relay(*ends, plain), ssl=context)}"

    return secure


@pytest.fixture
async def proxy(listen):
    """The address of a proxy that demands the password, given a password."""

    async def handle(reader, writer):
        with closing(writer):
            head = await reader.readuntil(b"\r\n\r\n")
            method, target, _ = head.split(b" ", 2)
            if b"Proxy-Authorization: Basic %b\r\n" % LOGIN not in head:
                writer.write(b"HTTP/1.1 407 Who?\r\nConnection: close\r\nContent-Length: 0\r\n\r\n")
            elif method == b"CONNECT":
                writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
                await relay(reader, writer, int(target.rpartition(b":")[2]))
            else:
                await relay(reader, writer, URL(target.decode()).port, head)

    port = await listen(handle)
    return lambda password: f"http://jo:{quote(password, safe='')}@127.0.0.1:{port}"


async def test_a_pass_reads_http_and_https_through_a_proxy_and_keeps_its_password(
    web, runner, authority, secure, proxy
):
    sites = web.add(1), web.add(1)
    await secure(sites[1], authority.issue_cert("127.0.0.1"))
    runner.follow(*sites, proxy=proxy(PASSWORD), full_text=False)
    with authority.cert_pem.tempfile() as trusted:
        code, output = await asyncio.to_thread(runner.command, env={"SSL_CERT_FILE": trusted})
    assert (code, urls_of(runner.articles())) == (0, published_by(*sites))
    written = output + "".join(path.read_text("utf-8") for path in runner.folder.rglob("*") if path.is_file())
    assert [form for form in ("s3cr", LOGIN.decode()) if form in written] == []


@pytest.mark.parametrize("added", [False, True])
async def test_ssl_cert_file_supplies_an_intermediate_that_the_site_leaves_out(
    web, runner, authority, secure, tmp_path, added
):
    site, intermediate, bundle = web.add(1), authority.create_child_ca(), tmp_path / "bundle.pem"
    certificate = intermediate.issue_cert("127.0.0.1")
    alone = certificate.private_key_pem.bytes(), certificate.cert_chain_pems[0].bytes()
    await secure(site, trustme.LeafCert(*alone, chain_to_ca=[]))
    bundle.write_bytes(authority.cert_pem.bytes() + (intermediate.cert_pem.bytes() if added else b""))
    runner.follow(site, full_text=False)
    _, output = await asyncio.to_thread(runner.command, env={"SSL_CERT_FILE": str(bundle)})
    assert ("unable to get local issuer certificate" in output, len(runner.articles())) == (not added, int(added))


@pytest.fixture
def trusted(authority, monkeypatch, tmp_path_factory):
    """A Python with no certificates of its own, whose certifi knows the authority."""
    empty = tmp_path_factory.mktemp("certificates")
    monkeypatch.setenv("SSL_CERT_FILE", str(empty / "missing.pem"))
    monkeypatch.setenv("SSL_CERT_DIR", str(empty))
    with authority.cert_pem.tempfile() as path:
        monkeypatch.setattr(certifi, "where", lambda: path)
        yield


@pytest.mark.usefixtures("trusted")
async def test_githubs_api_is_read_over_tls(site, authority, secure):
    await secure(site, authority.issue_cert("127.0.0.1"))
    with closing(Api(site.url(""), None)) as api:
        assert (await asyncio.to_thread(api.run, api.request("GET", site.url()), lambda: False)).status == 200


@pytest.mark.usefixtures("trusted")
async def test_certifi_adds_nothing_to_the_authorities_that_a_user_chose(site, authority, secure, monkeypatch):
    await secure(site, authority.issue_cert("127.0.0.1"))
    with trustme.CA().cert_pem.tempfile() as chosen:
        monkeypatch.setenv("SSL_CERT_FILE", chosen)
        async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(ssl=tls.trust())) as session:
            with pytest.raises(aiohttp.ClientConnectorCertificateError):
                await session.get(site.url())


@pytest.mark.usefixtures("trusted")
async def test_a_tls_site_is_read(site, client, authority, secure):
    await secure(site, authority.issue_cert("127.0.0.1"))
    assert (await get(client, site.url())).body == site.paper.listing("/feed.xml").encode()


@pytest.mark.usefixtures("trusted")
@pytest.mark.parametrize(
    ("issue", "reason"),
    [
        (lambda _: trustme.CA().issue_cert("127.0.0.1"), "unable to get local issuer certificate"),
        (lambda ca: ca.issue_cert("other.test"), "IP address mismatch, certificate is not valid for '127.0.0.1'."),
        (lambda ca: ca.issue_cert("127.0.0.1", not_after=datetime(2020, 1, 1, tzinfo=UTC)), "certificate has expired"),
    ],
    ids=["unknown issuer", "another name", "expired"],
)
async def test_a_bad_certificate_gives_a_plain_reason(site, client, authority, secure, issue, reason):
    await secure(site, issue(authority))
    assert await error_of(get(client, site.url())) == (Cause.CERTIFICATE, f"the TLS certificate is not valid: {reason}")


async def test_a_server_that_hangs_up_on_the_handshake(client, listen):
    async def hang_up(reader, writer):
        with closing(writer):
            await reader.read(65_536)

    fault = await error_of(get(client, f"https://127.0.0.1:{await listen(hang_up)}/"))
    assert fault == (Cause.UNREACHABLE, "cannot connect")


@pytest.mark.parametrize("scheme", ["http:", "https:"])
async def test_a_wrong_proxy_password_is_a_passing_fault_that_names_the_proxy(web, site, new_client, proxy, scheme):
    client = await new_client(proxy=proxy("wrong €"))
    fault = await error_of(get(client, site.url().replace("http:", scheme)))
    assert (fault, client.known, web.hits) == ((Cause.UNREACHABLE, "the proxy answered HTTP 407"), {}, [])


@pytest.mark.parametrize(("scheme", "cause"), [("http", Cause.UNREACHABLE), ("https", Cause.REFUSED)])
async def test_outside_a_tunnel_a_401_may_be_the_proxy_s(new_client, mocked, scheme, cause):
    mocked.get(f"{scheme}://paper.test/robots.txt", status=404)
    mocked.get(f"{scheme}://paper.test/", status=401, repeat=True)
    client = await new_client(proxy=f"http://127.0.0.1:{closed_port()}")
    assert (await error_of(get(client, f"{scheme}://paper.test/")))[0] is cause


async def test_a_proxy_that_is_down(site, new_client):
    client = await new_client(proxy=f"http://127.0.0.1:{closed_port()}")
    assert await error_of(get(client, site.url())) == (Cause.UNREACHABLE, "cannot connect to the proxy")


async def test_a_private_literal_is_refused_behind_a_proxy_too(web, site, new_client, proxy):
    client = await new_client(proxy=proxy(PASSWORD), allow_private_hosts=False)
    assert ((await error_of(get(client, site.url())))[0], web.hits) == (Cause.PRIVATE, [])
