"""The `epc` command."""

import json
import random
import re
import subprocess

from system.agent import agent_program

ITEM = {
    "hex": "3074257BF7194E4000001A85",
    "tag_uri": "urn:epc:tag:sgtin-96:3.0614141.812345.6789",
    "uri": "urn:epc:id:sgtin:0614141.812345.6789",
    "digital_link": "https://id.gs1.org/01/80614141123458/21/6789",
}


def run_epc(*values):
    done = subprocess.run(
        [agent_program(), "epc", *values], capture_output=True, text=True, timeout=30
    )
    return done.returncode, [json.loads(line) for line in done.stdout.splitlines()], done.stderr


def test_each_spelling_gives_what_it_tells():
    raw = "urn:epc:raw:32.xE2801160"
    pure = ITEM | {"hex": None, "tag_uri": None}
    assert run_epc(*ITEM.values(), "(01)80614141123458(21)6789", "0x e280 1160") == (
        0,
        [
            ITEM,
            ITEM,
            pure,
            pure | {"uri": None},
            pure | {"uri": None},
            {"hex": "E2801160", "tag_uri": raw, "uri": raw, "digital_link": None},
        ],
        "",
    )


def test_a_bad_value_is_reported_and_the_rest_are_shown():
    status, lines, errors = run_epc("3.07E+23", ITEM["hex"], "a\nb")
    assert (status, lines) == (1, [ITEM])
    spreadsheet, other = errors.splitlines()
    assert spreadsheet.startswith("'3.07E+23' is not an EPC: a spreadsheet")
    assert other.startswith("'a\\x0Ab' is not an EPC")


def test_every_punctuation_mark_of_a_serial_makes_valid_json():
    status, [line], _ = run_epc("(01)80614141123458(21)!\"%&'()*+,-./:;<=>?_")
    assert status == 0
    assert line["digital_link"].endswith(
        "/21/%21%22%25%26%27%28%29%2A%2B%2C-.%2F%3A%3B%3C%3D%3E%3F_"
    )


def fill_field(field, dice):
    """The bits and the URI text of a value for one field of a Tag Data Translation layout."""
    size = int(field["bitLength"])
    if field.get("compaction") == "7-bit":
        text = "".join(dice.choices("Az09-", k=dice.randint(1, min(size // 7, 16))))
        return "".join(f"{ord(letter):07b}" for letter in text).ljust(size, "0"), text
    value = dice.randint(0, int(field["decimalMaximum"]))
    width = int(field.get("length", 1))
    return f"{value:0{size}b}", str(value).zfill(width) if width else ""


def test_every_partition_has_the_layout_that_gs1_publishes(external_data):
    dice = random.Random(1)
    expected = {}
    # The unit tests cover these, whose files leave a part of the work to prose or to rules.
    irregular = {"ADI-var", "CPI-var", "GDTI-113", "SGCN-96", "USDOD-96"}
    for file in sorted((external_data / "data/tds/tdt-2.2").glob("*-*.json")):
        if file.stem in irregular:
            continue
        scheme = json.loads(file.read_text())["tdt:epcTagDataTranslation"]["scheme"]
        [level] = [level for level in scheme["level"] if level["type"] == "BINARY"]
        for option in level["option"] * 5:
            fields = {field["name"]: fill_field(field, dice) for field in option["field"]}
            bits = "".join(
                word.strip("'") if re.fullmatch("'[01]+'", word) else fields[word][0]
                for word in option["grammar"].split()
            )
            bits += "0" * (-len(bits) % 16)
            texts = ".".join(text for _, text in fields.values())
            expected[
                f"{int(bits, 2):0{len(bits) // 4}X}"
            ] = f"urn:epc:tag:{file.stem.lower()}:{texts}"

    assert len(expected) == (16 * 7 + 1) * 5
    for given in (expected.keys(), expected.values()):
        _, lines, errors = run_epc(*given)
        assert errors == ""
        assert {line["hex"]: line["tag_uri"] for line in lines} == expected
