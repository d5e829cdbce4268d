"""`probe`, and through it the LLRP driver, against a scripted reader and Wireshark's dissector."""

import json
import signal
import subprocess
from xml.etree import ElementTree

import pytest

from system import fake_reader as llrp
from system.agent import agent_program
from system.fake_reader import FakeReader
from system.waiting import PATIENCE, wait_until

CASE = "3074257BF7194E4000001A85"


def probe(address, *options):
    command = [agent_program(), "probe", address, *options]
    return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)


def probe_until(reader, is_last, *options):
    """Reads its lines up to the one that `is_last` picks, and then presses Ctrl-C."""
    command = [agent_program(), "probe", reader.address, "--duration", "25s", *options]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as run:
        output = ""
        for line in run.stdout:
            output += line
            if is_last(line):
                break
        run.send_signal(signal.SIGINT)
        output += run.stdout.read()
        log = run.stderr.read()
    assert run.returncode == 0, log
    return output, log


def assert_wireshark_sees(requests, folder, *fields):
    """That each request is well formed to Wireshark, and that it finds these fields in them."""
    packets = (llrp.frame(m.type, m.body, m.id) for m in requests)
    dump = "".join(f"000000 {packet.hex(' ')}\n" for packet in packets)
    pcap = folder / "sent.pcap"
    subprocess.run(
        ["text2pcap", "-q", "-T", "40000,5084", "-", pcap], input=dump, text=True, check=True
    )
    command = ["tshark", "-n", "-r", pcap, "-O", "llrp"]
    account = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert account.count("Low Level Reader Protocol") == len(requests)
    assert "Malformed" not in account and "Expert Info" not in account
    assert [field for field in fields if field + "\n" not in account] == []


def test_probe_shows_the_reader_and_its_reads():
    frames = llrp.gpi_event(2, True) + llrp.report(llrp.tag(CASE, antenna=3, rssi=-61))
    with FakeReader(frames) as reader:
        output, _ = probe_until(reader, lambda line: CASE in line)
    for fact in ("Model     Impinj 2001002", "Antennas  8", "Power     10 to 30 dBm"):
        assert fact in output
    row = next(line for line in output.splitlines() if CASE in line).split()
    assert row[1:] == ["3", "-61.0", "-", "-", CASE, "urn:epc:id:sgtin:0614141.812345.6789"]
    assert "input 2 is high" in output
    assert output.endswith("reads: 1\ntags: 1\n")


def test_probe_gives_a_recording_and_ends_by_itself():
    with FakeReader(llrp.report(llrp.tag(CASE))) as reader:
        result = probe(reader.address, "--json", "--duration", "3s")
    assert result.returncode == 0
    lines = [json.loads(line) for line in result.stdout.splitlines()]
    assert [line["stream"] for line in lines] == ["health", "read"]
    assert (lines[1]["epc"], lines[1]["antenna"], lines[1]["rssi"]) == (CASE, 1, -55)


@pytest.mark.parametrize(
    "greeting, cause",
    [(llrp.connect_event(2), "in use by another client"), (b"\x15\x03\x03\x00\x02\x02F", "TLS")],
    ids=["in use", "TLS"],
)
def test_probe_names_why_a_reader_will_not_talk(greeting, cause):
    with FakeReader(greeting=greeting) as reader:
        result = probe(reader.address)
    assert (result.returncode, result.stdout) == (1, "")
    assert cause in result.stderr and result.stderr.count("\n") == 1


def test_probe_fails_in_one_line_without_a_reader():
    with FakeReader() as gone:
        pass
    for address, cause in [(gone.address, "connection refused"), ("a'b", "is not an address")]:
        result = probe(address)
        assert (result.returncode, result.stdout) == (1, "")
        assert cause in result.stderr and result.stderr.count("\n") == 1


def test_probe_sums_up_and_fails_when_the_reader_is_lost(reader):
    command = [agent_program(), "probe", reader.address, "--duration", "25s"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as run:
        reader.wait_until_reading()
        reader.send(llrp.report(llrp.tag(CASE), llrp.tag(CASE)))
        next(line for line in run.stdout if CASE in line)
        reader.hang_up()
        output, log = run.stdout.read(), run.stderr.read()
    assert run.returncode == 1
    assert output.endswith("reads: 2\ntags: 1\n")
    assert "is down" in log.splitlines()[-1]


def test_a_peers_bytes_stay_text_in_a_recording():
    with FakeReader(greeting=b'\xff\x1b[2J"\n', answers=False) as reader:
        command = [agent_program(), "probe", reader.address, "--json"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
            reader.wait_until_reading()
            reader.hang_up()
            output, log = run.communicate(timeout=PATIENCE)
    assert json.loads(output)["reason"].endswith("it began with '\ufffd\\x1B[2J\"\\x0A'")
    assert b"\x1b" not in log


def test_bad_frames_are_all_counted_and_only_the_first_are_logged():
    greeting, good = llrp.connect_event(), llrp.report(llrp.tag("AAAA"))
    frames = (b"\xff\xff" + good) * 500 + llrp.report(llrp.tag(CASE))
    with FakeReader(frames, answers=False, greeting=greeting) as reader:
        output, log = probe_until(reader, lambda line: CASE in line)
    assert output.endswith("reads: 501\ntags: 2\nreaders.dropped.bad_frame: 500\n")
    assert f"at byte {len(greeting)} of the connection" in log
    assert log.count("dropped at byte") == 10


@pytest.mark.parametrize("answers", [True, False])
def test_captures_served_on_a_socket_give_their_reads(external_data, answers):
    frames, expected = b"", []
    for listing in sorted((external_data / "data/llrp").glob("*/*.expected.jsonl")):
        frames += listing.with_name(listing.name.replace("expected.jsonl", "bin")).read_bytes()
        expected += [json.loads(line) for line in listing.read_text().splitlines()]
    last = "FFFF0000FFFF"
    with FakeReader(frames + llrp.report(llrp.tag(last)), answers=answers) as reader:
        output, _ = probe_until(reader, lambda line: last in line, "--json")
    reads = [line for line in map(json.loads, output.splitlines()) if line["stream"] == "read"]
    assert len(reads) - 1 == len(expected) > 0
    for read, wire in zip(reads, expected):
        assert wire["epc_bits"] % 8 or read["epc"] == wire["epc"]
        assert all(read[key] == wire[key] for key in ("antenna", "rssi") if key in wire)


def test_reads_among_custom_parameters_are_those_of_the_toolkits_xml(external_data):
    vectors = external_data / "data/llrp/ltk/dx101_e"
    tree = ElementTree.parse(vectors.with_suffix(".xml"))
    expected = [epc.text.strip() for epc in tree.iterfind(".//{*}TagReportData/*/{*}EPC")]
    last = "FFFF0000FFFF"
    frames = vectors.with_suffix(".bin").read_bytes() + llrp.report(llrp.tag(last))
    with FakeReader(frames, answers=False) as reader:
        output, _ = probe_until(reader, lambda line: last in line, "--json")
    epcs = [line["epc"] for line in map(json.loads, output.splitlines()) if "epc" in line]
    assert epcs[:-1] == expected != []


def test_wireshark_understands_the_default_set_up(tmp_path):
    with FakeReader() as reader:
        assert probe(reader.address, "--duration", "3s").returncode == 0
    assert_wireshark_sees(
        reader.requests,
        tmp_path,
        "Subtype: Enable extensions (21)",
        "Restore Factory Settings: Yes",
        "Time interval: 250",
        "Event type: GPI event (1)",
        "Event type: Antenna event (8)",
        "GPI config: Yes",
        "Requested Configuration: Antenna Properties (2)",
        "Access Spec ID: All Access Specs (0)",
        "ROSpec ID: All ROSpecs (0)",
        "AISpec stop trigger type: 0",
        "Session: 1",
        "Inventory search mode: Dual target (2)",
        "Enable antenna ID: Yes",
        "Enable channel index: Yes",
        "Enable peak RSSI: Yes",
        "Enable last seen timestamp: Yes",
        "Enable PC bits: Yes",
        "RF phase angle mode: Enabled (1)",
        "Peak RSSI mode: Enabled (1)",
        "Type: Enable Events And Reports (64)",
        "Type: Start ROSpec (22)",
        "Type: Keepalive Ack (72)",
        "Type: Close Connection (14)",
    )


def test_wireshark_understands_each_setting_and_an_output(tmp_path, reader, make_agent):
    agent = make_agent(
        f"""
        [agent]
        id = "dock"
        [readers.dock]
        driver = "llrp"
        address = "{reader.address}"
        antennas = [2, 5]
        power_dbm = {{ 2 = 24.5, 5 = 30 }}
        session = 2
        population = 300
        mode = 1002
        tid = true
        keepalive = "1s"
        [outputs.lamp]
        port = "dock:3"
        """
    )
    agent.start()
    reader.wait_until_reading()
    wait_until(lambda: reader.outputs == {3: False}, "the lamp to be switched off")
    assert agent.stop() == 0
    assert_wireshark_sees(
        reader.requests,
        tmp_path,
        "Time interval: 1000",
        "Antenna count: 2",
        "Antenna ID: 5",
        "Hop table ID: 1",
        "Transmit power value: 15",
        "Transmit power value: 21",
        "Mode index: 1002",
        "Session: 2",
        "Tag population: 300",
        "Serialized TID Mode: Enabled (1)",
        "GPO Port Number: 3",
        "GPO data: No",
    )
