"""The life of a .deb, in a root that has only what Debian calls essential and what it asks for."""

import shutil

from packages.roots import output_of

UNIT = "/usr/lib/systemd/system/edge-agent.service"
SITE = "/etc/edge-agent/site.toml"


def next_version(deb, folder):
    output_of("dpkg-deb", "--raw-extract", deb, folder)
    control = folder / "DEBIAN/control"
    control.write_text(control.read_text().replace("\nVersion: ", "\nVersion: 1:"))
    output_of("dpkg-deb", "-Znone", "--build", folder)
    return folder.with_suffix(".deb")


def test_install_upgrade_remove_and_purge(root, package, plant, tmp_path):
    # apt runs outside the root and dpkg inside it, so the file must have the same path in both.
    deb = shutil.copy(package(".deb"), tmp_path)
    copy_in = f'--setup-hook=install -D {deb} "$1"{deb}'
    root.bootstrap("--variant=essential", copy_in, f"--include={deb}")
    assert "is valid" in root.run("edge-agent", "check", SITE, user="edge-agent")
    assert "dialout" in root.run("id", "edge-agent")
    assert root.run("stat", "-c", "%U %a", "/var/lib/edge-agent") == "edge-agent 750\n"
    assert "Boost" in root.run("sh", "-c", "cat /usr/share/doc/edge-agent/licences/libboost*")

    authority = plant.authority.certificate.read_text()
    root.write("/usr/local/share/ca-certificates/plant.crt", authority)
    root.run("update-ca-certificates")
    plant.do_main_job(root, UNIT, serial=1)
    site = root.path(SITE).read_text()
    store = root.path("/var/lib/edge-agent/store.db")
    data = store.read_bytes()

    shutil.copy(next_version(deb, tmp_path / "next"), root.folder)
    root.run("dpkg", "--install", "/next.deb")
    assert (root.path(SITE).read_text(), store.read_bytes()) == (site, data)

    root.run("dpkg", "--remove", "edge-agent")
    assert not root.path("/usr/bin/edge-agent").exists()
    assert (root.path(SITE).read_text(), store.read_bytes()) == (site, data)

    assert "/var/lib/edge-agent is kept" in root.run("dpkg", "--purge", "edge-agent")
    assert [file.name for file in root.path("/etc/edge-agent").iterdir()] == ["proof.sql"]
    assert store.read_bytes() == data

    root.run("dpkg", "--install", "/next.deb")
    plant.do_main_job(root, UNIT, serial=2)
