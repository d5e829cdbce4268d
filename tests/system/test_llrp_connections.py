"""LLRP over TLS, and readers that dial in."""

import socket
import ssl
from contextlib import ExitStack

import pytest

from system import fake_reader as llrp
from system.broker import free_port
from system.certificates import make_identity
from system.fake_reader import FakeReader
from system.probing import Watch
from system.waiting import PATIENCE

CASE, PALLET = "3074257BF7194E4000001A85", "3174257BF4499602D2000000"


@pytest.fixture
def authority(tmp_path):
    return make_identity(tmp_path, "authority")


def tls_server(identity, trusted=None):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(identity.certificate, identity.key)
    if trusted:
        context.load_verify_locations(trusted.certificate)
        context.verify_mode = ssl.CERT_REQUIRED
    return context


def keys_of(identity, trusted):
    return [
        f"cert_file={identity.certificate}",
        f"key_file={identity.key}",
        f"ca_file={trusted.certificate}",
    ]


def greeting_and_read(epc):
    return llrp.connect_event() + llrp.report(llrp.tag(epc))


def test_a_reader_is_set_up_and_read_over_tls_with_certificates_both_ways(tmp_path, authority):
    dock = make_identity(tmp_path, "dock", authority, "IP:127.0.0.1")
    keys = keys_of(make_identity(tmp_path, "agent", authority), authority)
    with FakeReader(llrp.report(llrp.tag(CASE)), tls=tls_server(dock, authority)) as reader:
        with Watch(tmp_path, "probe", reader.address, "tls=true", *keys) as probe:
            probe.wait_for(CASE)
            assert probe.stop() == 0
    assert "Model     Impinj" in probe.output


def test_an_old_readers_own_certificate_can_be_trusted_by_name(tmp_path):
    dock = make_identity(tmp_path, "SpeedwayR-11-22-33", key="rsa:2048")
    context = tls_server(dock)
    context.maximum_version = ssl.TLSVersion.TLSv1_2
    context.set_ciphers("AES128-SHA")
    pinned = f"ca_file={dock.certificate}"
    with FakeReader(llrp.report(llrp.tag(CASE)), tls=context) as reader:
        for keys, outcome in [
            ([], "certificate is refused: self-signed certificate"),
            ([pinned], "certificate is refused: IP address mismatch"),
            ([pinned, "server_name=SpeedwayR-11-22-33"], CASE),
        ]:
            with Watch(tmp_path, "probe", reader.address, "tls=true", *keys) as probe:
                probe.wait_for(outcome)


def test_tls_to_a_plain_reader_fails_with_a_cause(tmp_path, reader):
    with Watch(tmp_path, "probe", reader.address, "tls=true") as probe:
        assert probe.wait() == 1
    assert "TLS failed" in probe.log


def test_silent_and_foreign_callers_do_not_keep_out_a_reader_that_dials_in(tmp_path, cleanup):
    with Watch(tmp_path, "probe", "listen=0") as probe:
        address = ("127.0.0.1", probe.listening_port())
        for _ in range(40):
            cleanup.enter_context(socket.create_connection(address))
        cleanup.enter_context(socket.create_connection(address)).sendall(b"GET /\r\n" * 2000)
        probe.wait_for("refused a call from 127.0.0.1")
        with FakeReader(llrp.report(llrp.tag(CASE)), dial=address) as reader:
            probe.wait_for(CASE)
            with socket.create_connection(address) as second:
                second.sendall(greeting_and_read("AAAA"))
                reader.send(llrp.report(llrp.tag(PALLET)))
                probe.wait_for(PALLET)
                assert probe.stop() == 0
    assert "reads: 2\n" in probe.output


def test_a_reader_that_restarts_takes_over_from_its_dead_connection(tmp_path):
    with Watch(tmp_path, "probe", "listen=0", "timeout=1h") as probe, ExitStack() as calls:
        address = ("127.0.0.1", probe.listening_port())
        for epc in (CASE, PALLET):
            calls.enter_context(socket.create_connection(address)).sendall(greeting_and_read(epc))
            probe.wait_for(epc)
    assert "it fell silent, and a new call came" in probe.log


def test_only_a_listed_peer_may_dial_in(tmp_path):
    with Watch(tmp_path, "probe", "listen=0", "peer=127.0.0.2") as probe:
        address = ("127.0.0.1", probe.listening_port())
        with socket.create_connection(address, PATIENCE) as stranger:
            assert stranger.recv(1) == b""
        with socket.create_connection(address, source_address=("127.0.0.2", 0)) as call:
            call.sendall(greeting_and_read(CASE))
            probe.wait_for(CASE)
    assert "refused a call from 127.0.0.1: it is not listed in 'peer'" in probe.log


def test_readers_share_a_port_and_are_told_apart_by_their_addresses(tmp_path, cleanup):
    address = ("127.0.0.1", free_port())
    site = tmp_path / "site.toml"
    site.write_text(
        f"""
        agent.id = "dc1"
        readers.north = {{ driver = "llrp", listen = {address[1]}, peer = "127.0.0.2" }}
        readers.south = {{ driver = "llrp", listen = {address[1]}, peer = "127.0.0.3" }}
        """
    )
    with Watch(tmp_path, "record", site) as record:
        record.wait_for("is down: waiting for it to connect", 2)
        with socket.create_connection(address, PATIENCE) as stranger:
            assert stranger.recv(1) == b""
        for host, epc in [("127.0.0.3", PALLET), ("127.0.0.2", CASE)]:
            call = socket.create_connection(address, source_address=(host, 0))
            cleanup.enter_context(call).sendall(greeting_and_read(epc))
            record.wait_for(epc)
        assert record.stop() == 0
    reads = {read["reader"]: read["epc"] for read in record.events("read")}
    assert reads == {"north": CASE, "south": PALLET}


def test_a_caller_can_be_required_to_have_a_certificate(tmp_path, authority, cleanup):
    keys = keys_of(make_identity(tmp_path, "agent", authority, "IP:127.0.0.1"), authority)
    dock = make_identity(tmp_path, "dock", authority)
    context = ssl.create_default_context(cafile=authority.certificate)
    with Watch(tmp_path, "probe", "listen=0", *keys) as probe:
        address = ("127.0.0.1", probe.listening_port())

        def call():
            plain = socket.create_connection(address, PATIENCE)
            return cleanup.enter_context(context.wrap_socket(plain, server_hostname=address[0]))

        cleanup.enter_context(socket.create_connection(address))
        call()
        probe.wait_for("peer did not return a certificate")
        context.load_cert_chain(dock.certificate, dock.key)
        call().sendall(greeting_and_read(CASE))
        probe.wait_for(CASE)
        assert probe.stop() == 0


def test_a_port_that_is_taken_or_a_missing_certificate_ends_a_probe(tmp_path, reader):
    for keys, cause in [
        ([f"listen={reader.port}"], "address already in use"),
        (["listen=0", "cert_file=/none.pem"], "/none.pem"),
    ]:
        with Watch(tmp_path, "probe", *keys) as probe:
            assert probe.wait() == 1
        assert "cannot listen on" in probe.log and cause in probe.log
