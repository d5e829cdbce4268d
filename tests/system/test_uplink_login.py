"""Passwords and certificates, against a real Mosquitto."""

import subprocess

import pytest

from system.broker import Broker, free_port
from system.certificates import make_identity
from system.uplink_site import site

PASSWORD = "correct horse"
CONNECTED = "uplink plant: connected to"


@pytest.fixture
def authority(tmp_path):
    return make_identity(tmp_path, "authority")


@pytest.fixture
def start_tls_broker(tmp_path, authority, cleanup):
    def start(host="IP:127.0.0.1", issuer=authority, settings=()):
        identity = make_identity(tmp_path, "broker", issuer, host)
        files = [f"certfile {identity.certificate}", f"keyfile {identity.key}"]
        lines = [f"cafile {authority.certificate}", *files, *settings]
        broker = cleanup.enter_context(Broker(tmp_path / "broker", lines))
        broker.url = broker.url.replace("mqtt:", "mqtts:")
        return broker

    return start


@pytest.fixture
def guarded_broker(tmp_path, cleanup):
    passwords = tmp_path / "passwords"
    subprocess.run(["mosquitto_passwd", "-b", "-c", passwords, "dock", PASSWORD], check=True)
    settings = ["allow_anonymous false", f"password_file {passwords}"]
    return cleanup.enter_context(Broker(tmp_path / "broker", settings))


def check_tls_fails(agent, broker):
    agent.start()
    agent.wait_for_log("TLS failed")
    assert CONNECTED not in agent.log
    assert "edge-dock-plant" not in broker.log
    assert agent.stop() == 0


def test_a_trusted_certificate_for_this_host_is_accepted(make_agent, start_tls_broker):
    broker = start_tls_broker()
    agent = make_agent(site(broker.url, keys='ca_file = "authority.pem"'))
    agent.start()
    agent.wait_for_log(CONNECTED)
    assert "edge-dock-plant" in broker.log


def test_a_trusted_certificate_for_another_host_is_refused(make_agent, start_tls_broker):
    broker = start_tls_broker(host="DNS:elsewhere.invalid")
    check_tls_fails(make_agent(site(broker.url, keys='ca_file = "authority.pem"')), broker)


@pytest.mark.parametrize("keys", ['ca_file = "authority.pem"', ""])
def test_a_certificate_from_an_unknown_authority_is_refused(
    keys, make_agent, start_tls_broker, tmp_path
):
    broker = start_tls_broker(issuer=make_identity(tmp_path, "stranger"))
    check_tls_fails(make_agent(site(broker.url, keys=keys)), broker)


def test_a_client_certificate_is_presented(make_agent, start_tls_broker, authority, tmp_path):
    broker = start_tls_broker(settings=["require_certificate true"])
    trust = 'ca_file = "authority.pem"\n'
    check_tls_fails(make_agent(site(broker.url, keys=trust)), broker)

    make_identity(tmp_path, "dock", authority)
    agent = make_agent(site(broker.url, keys=trust + 'cert_file="dock.pem"\nkey_file="dock.key"'))
    agent.start()
    agent.wait_for_log(CONNECTED)


@pytest.mark.parametrize("version", ["5", "3.1.1"])
def test_a_wrong_password_is_told_and_a_mended_file_needs_no_restart(
    version, make_agent, guarded_broker, tmp_path
):
    (tmp_path / "secret").write_text("wrong horse\n")
    keys = f'username = "dock"\npassword_file = "secret"\nmqtt_version = "{version}"'
    agent = make_agent(site(guarded_broker.url, keys=keys))
    agent.start()
    agent.wait_for_log("the broker refused us: Not authorized")
    (tmp_path / "secret").write_text(PASSWORD + "\r\n")
    agent.wait_for_log(CONNECTED)
    agent.stop()
    assert "horse" not in agent.log + agent.output


def test_a_password_may_come_from_the_environment(make_agent, guarded_broker):
    agent = make_agent(site(guarded_broker.url, keys='username = "dock"\npassword_env = "SECRET"'))
    agent.start()
    assert agent.wait() != 0
    assert "uplink plant: the variable that password_env names holds no password" in agent.log

    agent.environment["SECRET"] = PASSWORD
    agent.start()
    agent.wait_for_log(CONNECTED)


def test_a_web_proxy_in_the_environment_is_not_used(make_agent, broker):
    agent = make_agent(site(broker.url))
    agent.environment["http_proxy"] = f"http://127.0.0.1:{free_port()}"
    agent.start()
    agent.wait_for_log(CONNECTED)
