"""Runs the examples of docs/guides/redis.md."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from redis.crc import key_slot

from harness import dumps
from harness.files import COMMAND
from harness.server import MODULE

PAGE = (Path(__file__).parents[3] / "docs/guides/redis.md").read_text()


def blocks(language):
    found = re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE)
    assert found
    return found


def test_the_start_up_lines_name_the_module_that_is_tested():
    assert blocks("sh") == [
        "cargo build --release -p bloomwire-redis\n"
        f"redis-server --loadmodule ./target/release/{MODULE.name}\n"
    ]


def test_the_sessions(server, tmp_path):
    # This `redis-cli` talks to the test's server alone, and prints as it would to a terminal.
    client = f'redis-cli() {{ command redis-cli -s "{server.socket}" --no-raw "$@"; }}'
    path = os.pathsep.join([str(COMMAND.parent), os.environ["PATH"]])

    for step in re.split(r"^\$ ", "".join(blocks("console")), flags=re.MULTILINE)[1:]:
        command, _, expected = step.partition("\n")
        output = subprocess.check_output(
            ["bash", "-ec", f"{client}\n{command}"], text=True, cwd=tmp_path, env={"PATH": path}
        )
        assert output == expected, command


@pytest.mark.parametrize(("key", "family"), [("users", "bf"), ("{eu}:a", "cf"), ("a{}b", "bf")])
def test_moving_a_filter(start, key, family):
    source, target = start().client, start().client
    getattr(source, family)().insert(key, range(1000))
    (code,) = blocks("python")
    names = {}
    exec(code, names)
    names["move"](source, target, key)
    assert target.keys() == [key.encode()]
    assert dumps.scan(target, key) == dumps.scan(source, key)
    assert key_slot(names["draft_of"](key).encode()) == key_slot(key.encode())
