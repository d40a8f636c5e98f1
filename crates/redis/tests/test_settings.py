"""RedisBloom's settings size the filters that a command does not."""

import pytest
from redis import ResponseError

from harness.server import Server, setting_prefix


def test_settings_size_new_filters(client):
    prefix = setting_prefix(client)
    client.config_set(f"{prefix}bf-error-rate", "1e-6")
    client.config_set(f"{prefix}bf-initial-size", 5000)
    client.config_set(f"{prefix}bf-expansion-factor", 0)
    client.config_set(f"{prefix}cf-initial-size", 64)
    client.config_set(f"{prefix}cf-bucket-size", 4)
    client.config_set(f"{prefix}cf-max-iterations", 9)
    client.config_set(f"{prefix}cf-expansion-factor", 2)
    client.config_set(f"{prefix}cf-max-expansions", 2)
    client.bf().add("bloom", "a")
    client.cf().insert("cuckoo", range(100))
    assert client.execute_command("BF.DEBUG", "bloom") == [
        b"size:1",
        b"bytes:17976 bits:143808 hashes:20 hashwidth:64 capacity:5000 size:1 ratio:1e-06",
    ]
    assert client.execute_command("CF.DEBUG", "cuckoo") == (
        b"bktsize:4 buckets:16 items:100 deletes:0 filters:2 max_iterations:9 expansion:2"
    )
    with pytest.raises(ResponseError, match="Maximum expansions"):
        client.cf().add("cuckoo", "a")


def test_a_bad_value_is_refused_and_the_old_one_stays(client):
    prefix = setting_prefix(client)
    before = client.config_get(f"{prefix}?f-*")
    assert len(before) == 8
    assert before[f"{prefix}bf-error-rate"] == "0.01"
    bad = [("bf-error-rate", value) for value in ["0", "1", "nan", "x"]]
    for name, value in [*bad, ("bf-initial-size", 0), ("cf-bucket-size", 256)]:
        with pytest.raises(ResponseError, match=name):
            client.config_set(prefix + name, value)
    assert client.config_get(f"{prefix}?f-*") == before


def test_settings_are_read_at_the_start(program, start, client):
    name = f"{setting_prefix(client)}bf-initial-size"
    configured = start(**{name: 77}).client
    configured.bf().add("f", "a")
    assert configured.bf().info("f").capacity == 77
    with pytest.raises(ChildProcessError, match="bad value"):
        Server(program, **{name: 0})
