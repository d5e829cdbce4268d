"""How long the real agent takes to start after a crash."""

import re
import subprocess
import tempfile
import time
from pathlib import Path

from system.agent import Agent


def restart_seconds(programs: Path, tags: int) -> float:
    """From the process's start until it logs that it runs, with all its tags back."""
    with tempfile.TemporaryDirectory(dir=programs) as folder:
        subprocess.run([programs / "endurance", "stock", folder, str(tags)], check=True)
        site = Path(folder) / "site.toml"
        began = time.monotonic()
        with Agent(site) as agent:
            agent.wait_for_log("started")
            seconds = time.monotonic() - began
            agent.stop()
            assert not re.search("snapshot|journal", agent.log), agent.log
        size = agent.query_store("SELECT sum(length(bytes)) FROM snapshot_part")[0][0]
        assert size > 30 * tags, "the snapshot of the stop does not hold the tags"
    return seconds
