"""The code blocks of the manual, and how one that is a fragment becomes a whole site.

docs/development.md states the convention.
"""

import json
import re
import shutil
import textwrap
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
GRANTED = Path(__file__).with_name("manual")


class Block(NamedTuple):
    page: Path
    line: int
    language: str
    text: str

    def __str__(self) -> str:
        return f"{self.page.name}:{self.line}"

    @property
    def file_name(self) -> str | None:
        """What a first line such as `# fleet/dock.toml` calls it."""
        named = re.match(r"(?:#|--) ([\w/.-]+\.(?:toml|sql))\n", self.text)
        return named[1] if named else None

    @property
    def has_cases(self) -> bool:
        return "[[case]]" in self.text


def blocks_of(page: Path, *languages: str) -> list[Block]:
    text = page.read_text()
    return [
        Block(page, text.count("\n", 0, it.start()) + 1, it[1], textwrap.dedent(it[2]))
        for it in re.finditer(r"(?ms)^ *```(\w*)\n(.*?)^ *```$", text)
        if it[1] in languages
    ]


def whole_rules(sql: str) -> str:
    if sql.startswith("FROM"):
        sql = "".join(f"SELECT 1 AS one {line};\n" for line in sql.splitlines())
    elif re.match(r"\w+ =", sql):
        sql = f"EMIT ObjectEvent (action = 'OBSERVE', epcList = epc, {sql})"
    if sql.startswith("EMIT"):
        sql = f"SELECT * FROM anything {sql}"
    if sql.startswith("SELECT"):
        queries = [query for query in sql.split(";\n") if query.strip()]
        sql = "".join(f"CREATE RULE example_{n} AS {it};\n" for n, it in enumerate(queries))
    own = re.findall(r"CREATE \w+ (\w+)", sql)
    granted = (GRANTED / "rules.sql").read_text().splitlines(keepends=True)
    return sql + "".join(line for line in granted if line.split()[2] not in own)


def whole_site(toml: str, driver: str) -> str:
    """`driver` is that of a reader whose table the example begins in the middle of."""
    reader = f'driver = "{driver}"\nlisten = 9100\n'
    tables = tomllib.loads(toml)
    if any(not isinstance(tables[key], (dict, list)) for key in tables):
        toml = f"[readers.example]\n{reader}{toml}"
    for name, table in tables.get("readers", {}).items():
        if "driver" not in table:
            toml = f"[readers.{name}]\n{reader}{toml}"
    granted = tomllib.loads((GRANTED / "site.toml").read_text())
    if "gateways" in tables:
        del granted["readers"], granted["outputs"]  # A site server has none.
    agent = {**granted.pop("agent"), "rules": ["rules.sql"]}
    if "agent" in tables:
        missing = {key: value for key, value in agent.items() if key not in tables["agent"]}
        toml = re.sub(r"(?m)^\[agent\].*\n", lambda it: it[0] + _keys(missing), toml)
    else:
        toml += "[agent]\n" + _keys(agent)
    for kind, named in granted.items():
        for name, table in named.items():
            if name not in tables.get(kind, {}):
                toml += f"[{kind}.{name}]\n{_keys(table)}"
    return toml


def _keys(table: Mapping[str, object]) -> str:
    return "".join(f"{key} = {json.dumps(value)}\n" for key, value in table.items())


def write_site(block: Block, folder: Path) -> Path:
    """Gives the site file of which `block` is a part."""
    neighbours = blocks_of(block.page, "toml", "sql")
    files = {"site.toml": whole_site("", ""), "rules.sql": whole_rules("")}
    if block.file_name:
        files |= {it.file_name: it.text for it in neighbours if it.file_name}
    elif block.language == "sql":
        files["rules.sql"] = whole_rules(block.text)
    elif block.has_cases:
        rules = [it for it in neighbours if it.language == "sql" and it.line < block.line][-1]
        files |= {"rules.sql": whole_rules(rules.text), "tests/cases.toml": block.text}
    else:
        files["site.toml"] = whole_site(block.text, driver=block.page.stem)
    shutil.copy(GRANTED / "manifest.csv", folder)
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder / "site.toml"
