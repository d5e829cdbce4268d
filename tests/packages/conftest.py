"""Each test runs once for each architecture. One whose package is not in dist/ fails."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

import pytest

from packages.main_job import Plant
from packages.roots import EMULATORS, REPOSITORY, Root
from system.broker import free_port


@pytest.fixture(params=list(EMULATORS))
def arch(request: pytest.FixtureRequest) -> str:
    return str(request.param)


@pytest.fixture
def package(arch: str) -> Callable[[str], Path]:
    """The file in dist/ that has this ending."""

    def find(ending: str) -> Path:
        found = list(REPOSITORY.glob(f"dist/edge-agent_*_{arch}{ending}"))
        assert len(found) == 1, f"run ./dev package {arch}"
        return found[0]

    return find


@pytest.fixture
def root(tmp_path: Path, arch: str) -> Iterator[Root]:
    with Root(tmp_path / "root", arch) as made:
        yield made


@pytest.fixture
def plant(tmp_path: Path) -> Iterator[Plant]:
    with ExitStack() as cleanup:
        yield Plant.start(tmp_path, free_port(), cleanup)
