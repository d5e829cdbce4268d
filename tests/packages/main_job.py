"""The main job, done by an agent that is installed in a root: from a reader to a broker."""

import shlex
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from packages.roots import ENVIRONMENT, Root
from system.broker import HOST, Broker
from system.certificates import Identity, make_identity
from system.fake_reader import FakeReader, report, tag
from system.subscriber import Subscriber
from system.waiting import PATIENCE, wait_until

# A resolver can be given no port, so the name server has a loopback address to itself.
NAME_SERVER = "127.83.0.53"
BROKER_NAME = "broker.plant.test"

# It names no data_dir and no ca_file, so that the package's and the system's are used.
SITE = """
[agent]
id = "proof"
time_zone = "Asia/Kathmandu"
rules = ["proof.sql"]

[readers.dock]
driver = "llrp"
address = "{reader}"

[zones.staging]
antennas = ["dock:1"]

[uplinks.plant]
type = "mqtt"
url = "mqtts://{broker}"
"""
RULES = """
CREATE RULE received AS SELECT epc FROM arrival
  EMIT ObjectEvent (action = 'OBSERVE', epcList = epc, bizStep = 'receiving');
"""


@contextmanager
def running(command: list[str], log: Path) -> Iterator["subprocess.Popen[bytes]"]:
    with log.open("wb") as output:
        process = subprocess.Popen(command, env=ENVIRONMENT, stdout=output, stderr=output)
    try:
        yield process
    finally:
        process.kill()
        process.wait()
        # pytest shows what is printed only for a test that failed.
        print(log.read_text(errors="replace"))


@dataclass
class Plant:
    """What is around the gateway: a name server, a broker with TLS, and a subscriber."""

    folder: Path
    authority: Identity
    tls_port: int
    subscriber: Subscriber

    @staticmethod
    def start(folder: Path, tls_port: int, cleanup: ExitStack) -> "Plant":
        names = ["dnsmasq", "--no-daemon", "--conf-file=", "--no-resolv", "--no-hosts"]
        names += ["--bind-interfaces", f"--listen-address={NAME_SERVER}", "--local=/test/"]
        names += [f"--host-record={BROKER_NAME},{HOST}"]
        cleanup.enter_context(running(names, folder / "dnsmasq.log"))
        wait_until(lambda: "started" in (folder / "dnsmasq.log").read_text(), "dnsmasq", 20)

        authority = make_identity(folder, "authority")
        server = make_identity(folder, "broker", authority, f"DNS:{BROKER_NAME}")
        tls = [f"certfile {server.certificate}", f"keyfile {server.key}"]
        broker = Broker(folder / "broker", [f"listener {tls_port} {HOST}", *tls])
        cleanup.enter_context(broker)
        return Plant(folder, authority, tls_port, cleanup.enter_context(Subscriber(broker)))

    def do_main_job(self, root: Root, unit: str, serial: int, reader_host: str = HOST) -> None:
        """Runs the unit's command as the unit's user, until a tag's event reaches the broker."""
        lines = root.path(unit).read_text().splitlines()
        service = dict(line.split("=", 1) for line in lines if "=" in line)
        command = root.command(*shlex.split(service["ExecStart"]), user=service["User"])
        epc = f"urn:epc:id:sgtin:0614141.812345.{serial}"

        root.write("/etc/resolv.conf", f"nameserver {NAME_SERVER}\n")
        root.write("/etc/edge-agent/proof.sql", RULES)
        with FakeReader() as reader:
            address = reader.address.replace(HOST, reader_host)
            site = SITE.format(reader=address, broker=f"{BROKER_NAME}:{self.tls_port}")
            root.write("/etc/edge-agent/site.toml", site)
            with running(command, self.folder / "agent.log") as agent:
                reader.wait_until_reading()
                reader.send(report(tag(f"3074257BF7194E40{serial:08X}")))
                wait_until(lambda: epc in self._offsets(), "the tag's event")
                agent.terminate()
                assert agent.wait(PATIENCE) == 0
        assert self._offsets()[epc] == "+05:45"
        assert root.path("/var/lib/edge-agent/store.db").exists()

    def _offsets(self) -> dict[str, str]:
        return {e["epcList"][0]: e["eventTimeZoneOffset"] for e in self.subscriber.events()}
