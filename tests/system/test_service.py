"""What the running agent tells systemd, heard on a socket that stands in for it."""

import os
import signal
import socket

import pytest

from system.uplink_site import EVENT_FOR_EACH_READ, site, site_with
from system.waiting import PATIENCE


class Systemd:
    def __init__(self, listener):
        self.heard = []
        self._listener = listener

    def start(self, agent):
        agent.environment.update(NOTIFY_SOCKET=self._listener.getsockname(), WATCHDOG_USEC="400000")
        agent.start()

    def hear(self, text):
        """The next message that has this text."""
        while True:
            self.heard.append(self._listener.recv(4096).decode())
            if text in self.heard[-1]:
                return self.heard[-1]

    def rest(self):
        self._listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            self.hear("no such message")
        return self.heard


@pytest.fixture
def systemd(tmp_path):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as listener:
        listener.bind(str(tmp_path / "notify"))
        listener.settimeout(PATIENCE)
        yield Systemd(listener)


def test_start_watchdog_reload_and_stop(systemd, make_agent, broker, reader):
    agent = make_agent(site(broker.url, reader), EVENT_FOR_EACH_READ)
    systemd.start(agent)
    systemd.hear("READY=1")
    systemd.hear(" up, 0 down; uplinks: 1 of 1 connected; backlog: 0")
    assert systemd.hear("WATCHDOG=1") == systemd.hear("WATCHDOG=1") == "WATCHDOG=1"

    os.kill(agent.pid, signal.SIGHUP)
    systemd.hear("RELOADING=1")
    systemd.hear("READY=1")

    (agent.site.parent / "rules.sql").write_text("CREATE RULE broken AS")
    os.kill(agent.pid, signal.SIGHUP)
    assert "rules.sql:1:" in systemd.hear("the last reload failed")

    os.kill(agent.pid, signal.SIGTERM)
    systemd.hear("STOPPING=1")
    assert agent.wait() == 0


def test_it_is_ready_while_the_broker_is_away(systemd, make_agent, broker):
    broker.stop()
    systemd.start(make_agent(site(broker.url)))
    systemd.hear("uplinks: 0 of 1 connected")
    systemd.hear("READY=1")


def test_it_is_never_ready_if_the_store_cannot_be_opened(systemd, make_agent, tmp_path):
    (tmp_path / "state").write_text("a file, where the folder should be")
    agent = make_agent(site_with(""))
    systemd.start(agent)
    assert agent.wait() == 1
    assert not any("READY=1" in message for message in systemd.rest())
