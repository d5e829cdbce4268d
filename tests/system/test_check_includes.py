import pytest
from check_includes import faults


@pytest.mark.parametrize(
    "folder, include, allowed",
    [
        ("rules", '"core/value.h"', True),
        ("rules", '"rules/engine.h"', True),
        ("rules", "<fmt/core.h>", True),
        ("rules", '"cleaning/cleaner.h"', False),
        ("rules", "<cleaning/cleaner.h>", False),
        ("core", '"core/../net/tcp.h"', False),
        ("edge-agent", '"tests/support/support.h"', False),
    ],
)
def test_only_includes_that_point_downwards_pass(tmp_path, folder, include, allowed):
    (tmp_path / folder).mkdir()
    (tmp_path / folder / "part.cpp").write_text(f"\n#include {include}\n")
    refusal = f"{folder}/part.cpp:2: {folder}/ may not include {include[1:-1]}"
    assert faults(tmp_path) == ([] if allowed else [refusal])
