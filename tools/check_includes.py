"""Fails when a code folder includes from one that it may not depend on."""

import re
import sys
from pathlib import Path

MAY_INCLUDE: dict[str, set[str]] = {
    "core": set(),
    "net": {"core"},
    "readers": {"core", "net"},
    "cleaning": {"core"},
    "rules": {"core"},
    "store": {"core"},
    "transport": {"core", "net", "store"},
    "edge-agent": {"core", "net", "readers", "cleaning", "rules", "store", "transport"},
}
INCLUDE = re.compile(r'\s*#\s*include\s*(["<])([^">]+)')


def is_allowed(folder: str, opening: str, path: str) -> bool:
    target = path.split("/")[0]
    if ".." in path.split("/"):
        return False
    is_library = opening == "<" and target not in {*MAY_INCLUDE, "tests"}
    return is_library or target == folder or target in MAY_INCLUDE[folder]


def faults(root: Path) -> list[str]:
    found = []
    for folder in MAY_INCLUDE:
        for file in sorted([*(root / folder).rglob("*.h"), *(root / folder).rglob("*.cpp")]):
            for number, line in enumerate(file.read_text().splitlines(), start=1):
                include = INCLUDE.match(line)
                if include and not is_allowed(folder, include[1], include[2]):
                    place = f"{file.relative_to(root)}:{number}"
                    found.append(f"{place}: {folder}/ may not include {include[2]}")
    return found


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]))) or None)
