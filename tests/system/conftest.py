"""Fixtures that end whatever a test started, however the test ends."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

import pytest

from system.agent import Agent
from system.broker import Broker
from system.fake_reader import FakeReader
from system.subscriber import Subscriber


@pytest.fixture
def cleanup() -> Iterator[ExitStack]:
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def broker(tmp_path: Path, cleanup: ExitStack) -> Broker:
    """Running, with Mosquitto's defaults."""
    return cleanup.enter_context(Broker(tmp_path / "broker"))


@pytest.fixture
def subscriber(broker: Broker, cleanup: ExitStack) -> Subscriber:
    return cleanup.enter_context(Subscriber(broker))


@pytest.fixture
def reader(cleanup: ExitStack) -> FakeReader:
    return cleanup.enter_context(FakeReader())


@pytest.fixture
def make_agent(tmp_path: Path, cleanup: ExitStack) -> Callable[..., Agent]:
    """Writes `<name>.toml` and `rules.sql`, and gives an agent that is not yet started."""

    def make(site: str, rules: str = "", name: str = "site") -> Agent:
        (tmp_path / "rules.sql").write_text(rules)
        (tmp_path / f"{name}.toml").write_text(site)
        agent = Agent(tmp_path / f"{name}.toml")
        # pytest shows what is printed only for a test that failed.
        cleanup.callback(lambda: print(agent.log))
        cleanup.callback(agent.kill)
        return agent

    return make


@pytest.fixture
def external_data() -> Path:
    """The folder of captures and logs that $EDGE_TEST_DATA names."""
    folder = os.environ.get("EDGE_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("EDGE_TEST_DATA names no folder of captures")
    return Path(folder)
