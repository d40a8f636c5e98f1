"""What the last release wrote, in tests/stored/redis, loads and answers as it did then."""

from pathlib import Path

import pytest

from harness.files import contains

FOLDER = Path(__file__).parents[3] / "tests/stored/redis"
ITEMS = ["ada", "42", "123e4567-e89b-12d3-a456-426614174000"]
KINDS = ["classic", "blocked", "counting", "scalable", "window", "cuckoo", "static"]
LASTING = ["bf", "cf", *KINDS, "merged", "century", "loaded-century"]
EXPIRED = ["second", "loaded-second"]


def check(client):
    assert sorted(key.decode() for key in client.keys()) == sorted(LASTING + EXPIRED)
    for key in LASTING:
        assert contains(client, key, *ITEMS, "eve") == [1, 1, 1, 0], key
    for key in EXPIRED:
        assert contains(client, key, *ITEMS) == [0, 0, 0], key


@pytest.mark.parametrize("name", ["dump.rdb", "appendonly.aof"])
def test_a_server_starts_from_a_stored_file(start, tmp_path, name):
    (tmp_path / name).write_bytes((FOLDER / name).read_bytes())
    server = start(dir=tmp_path, appendonly="yes" if name.endswith("aof") else "no")
    check(server.client)
    server.client.execute_command("DEBUG RELOAD")
    check(server.client)
    for key in set(LASTING + EXPIRED) - {"static", "cf"}:
        assert server.client.bf().add(key, "eve") == 1, key
        assert contains(server.client, key, "eve") == [1], key


@pytest.mark.parametrize("name", ["bf", "blocked", "century"])
def test_a_stored_dump_is_restored(client, name):
    client.restore("key", 0, (FOLDER / f"{name}.dump").read_bytes())
    assert contains(client, "key", *ITEMS, "eve") == [1, 1, 1, 0]


def test_a_stored_cuckoo_dump_keeps_its_copies(client):
    client.restore("key", 0, (FOLDER / "cf.dump").read_bytes())
    assert [client.cf().count("key", item) for item in ["ada", "bob"]] == [2, 0]
