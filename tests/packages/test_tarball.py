"""The tarball, on systems that could not run the .deb."""

import shutil

import pytest

from packages.roots import output_of

UNIT = "/etc/systemd/system/edge-agent.service"
SITE = "/etc/edge-agent/site.toml"
OLD_RELEASE = "bullseye"


def unpack(root, tarball):
    root.path("/unpacked here").mkdir()
    output_of("tar", "-xf", tarball, "-C", root.path("/unpacked here"), "--strip-components=1")
    root.write("/etc/passwd", "root:x:0:0::/:/bin/sh\n")
    root.write("/etc/group", "root:x:0:\n")
    assert not root.path("/usr/share/zoneinfo").exists()


def test_with_no_libc(root, package, plant):
    root.bootstrap("--variant=extract", "--include=busybox-static")
    assert not list(root.folder.glob("**/libc.so*"))
    unpack(root, package(".tar.gz"))
    root.run("busybox", "--install", "-s", "/bin")
    # BusyBox has no useradd.
    root.write("/etc/passwd", "root:x:0:0::/:/bin/sh\nedge-agent:x:900:900::/:/bin/false\n")
    root.write("/etc/group", "root:x:0:\ndialout:x:20:\nedge-agent:x:900:\n")

    assert "systemd is not running" in root.run("/unpacked here/install")
    assert "is valid" in root.run("edge-agent", "check", SITE, user="edge-agent")
    # The system has no list of authorities, so the tarball's own must serve.
    authorities = root.path("/opt/edge-agent/share/edge-agent/ca-certificates.crt")
    assert authorities.read_text().count("BEGIN CERTIFICATE") > 100
    authorities.write_text(authorities.read_text() + plant.authority.certificate.read_text())
    plant.do_main_job(root, UNIT, serial=1)

    licences = root.path("/opt/edge-agent/share/doc/edge-agent/licences")
    assert "libc6 2." in (licences / "SOURCES.txt").read_text()
    assert "LGPL" in (licences / "libmodbus5.txt").read_text()
    assert (licences / "common/LGPL-2.1").exists()


def test_with_an_older_libc(root, package, plant):
    tools = "dash,coreutils,grep,sed,passwd,libnss-myhostname"
    root.bootstrap("--variant=extract", f"--include={tools}", release=OLD_RELEASE)
    unpack(root, package(".tar.gz"))
    with pytest.raises(RuntimeError, match="not found|No such file"):
        root.run("/unpacked here/libexec/edge-agent", "--version")

    # Only the old system's own module knows the reader's name, as mDNS alone knows reader.local.
    root.write("/etc/nsswitch.conf", "hosts: files myhostname dns\n")
    root.write("/etc/ssl/certs/ca-certificates.crt", plant.authority.certificate.read_text())
    root.run("/unpacked here/install")
    assert "dialout" in root.run("id", "edge-agent")
    plant.do_main_job(root, UNIT, serial=1, reader_host="dock.localhost")
    site = root.path(SITE).read_text()
    store = root.path("/var/lib/edge-agent/store.db")
    data = store.read_bytes()

    root.write("/opt/edge-agent/lib/of-the-last-version.so", "")
    root.run("/unpacked here/install")
    shutil.rmtree(root.path("/unpacked here"))
    assert not root.path("/opt/edge-agent/lib/of-the-last-version.so").exists()
    assert root.run("edge-agent", "--version").startswith("edge-agent ")

    root.run("/opt/edge-agent/uninstall")
    assert not root.path("/opt/edge-agent").exists() and not root.path(UNIT).exists()
    assert (root.path(SITE).read_text(), store.read_bytes()) == (site, data)
