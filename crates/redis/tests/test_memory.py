"""Filters count toward `maxmemory`, and no request takes the server far past it."""

import pytest
from redis import ResponseError

from harness import dumps
from harness.files import build_file, contains, load
from harness.server import wait_until

MIB = 1 << 20


def used(client):
    return client.info("memory")["used_memory"]


def leave_room(client, room):
    client.config_set("maxmemory", used(client) + room)


def reserve_large(client):
    client.bf().reserve("f", 0.01, 5_000_000)


def load_large(client):
    load(client, "f", build_file([], "-n5000000"))
    # The server keeps a connection's large buffer for a while.
    client.connection_pool.disconnect()
    wait_until(lambda: client.info("clients")["connected_clients"] == 1)


def grow_large(client):
    client.bf().insert("f", range(200), capacity=100, expansion=32768)


@pytest.mark.parametrize("make", [reserve_large, load_large, grow_large])
def test_a_filter_is_counted_and_given_back(client, make):
    before = used(client)
    make(client)
    size = client.bf().info("f").size
    assert size <= used(client) - before < 1.3 * size
    assert size <= client.memory_usage("f") < size + 1000
    client.execute_command("FLUSHALL", "SYNC")
    assert used(client) - before < MIB


def test_requests_past_maxmemory_are_refused_and_change_nothing(client):
    client.bf().reserve("big", 0.01, 5_000_000)
    header = client.bf().scandump("big", 0)
    client.delete("big")
    client.bf().insert("full", range(300), capacity=300, error=1e-6, expansion=32768)
    before = dumps.scan(client, "full")
    leave_room(client, 4 * MIB)
    for request in [
        lambda: client.bf().reserve("f", 0.01, 5_000_000),
        lambda: client.bf().insert("f", ["a"], capacity=5_000_000),
        lambda: client.bf().loadchunk("f", *header),
        lambda: client.bf().add("full", "one more"),
    ]:
        with pytest.raises(ResponseError, match="not enough memory"):
            request()
    assert client.keys() == [b"full"]
    assert dumps.scan(client, "full") == before
    assert client.bf().reserve("f", 0.01, 1_000_000)


def test_a_file_needs_room_for_the_filter_as_well_as_for_the_request(server, client):
    """Servers hold a request once or twice, so the room grows until the file fits."""
    file = build_file([], "-n1000000")
    idle = used(client)
    refusals = []
    for room in range(len(file), 5 * len(file), len(file) // 4):
        client.config_set("maxmemory", idle + room)
        try:
            with server.connect() as loader:
                load(loader, "f", file)
            break
        except ResponseError as error:
            refusals.append(str(error))
            assert not client.exists("f")
            wait_until(lambda: client.info("clients")["connected_clients"] == 1)
    assert client.exists("f")
    assert "not enough memory" in refusals[-1]


def test_a_full_server_refuses_writes_and_answers_queries(client):
    client.bf().add("f", "a")
    client.config_set("maxmemory", 1)
    with pytest.raises(ResponseError, match="maxmemory"):
        client.bf().add("f", "b")
    assert client.bf().mexists("f", "a", "b") == [1, 0]


def test_filters_are_evicted_and_the_strict_query_says_so(client):
    client.config_set("maxmemory-policy", "allkeys-lru")
    leave_room(client, 6 * MIB)
    keys = [f"f{i}" for i in range(12)]
    for key in keys:
        client.bf().insert(key, ["a"], capacity=700_000)
    evicted = [key for key in keys if not client.exists(key)]
    assert 0 < len(evicted) < len(keys)
    assert client.bf().exists(evicted[0], "a") == 0
    with pytest.raises(ResponseError, match="not found"):
        contains(client, evicted[0], "a")
