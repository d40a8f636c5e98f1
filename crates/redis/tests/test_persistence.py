"""Filters outlive restarts and crashes, and reach replicas."""

import threading
import time
from functools import cache

import pytest
from redis import ConnectionError, ResponseError

from harness import dumps
from harness.files import KINDS, build_file, contains, dump, load, reserve
from harness.server import free_port, setting_prefix, wait_until

EARLY = [f"early-{i}" for i in range(500)]
LATE = [f"late-{i}" for i in range(500)]


@cache
def early_file(kind):
    """The scalable file has to grow, and the counting file is saved in several pieces."""
    capacity = {"scalable": 100, "counting": 30_000}.get(kind, 2000)
    return build_file(EARLY, f"--kind={kind}", f"-n{capacity}", "--metadata=version 7")


def populate(client):
    """Makes a filter by every route there is. Each holds EARLY, and has room for LATE."""
    bloom = client.bf()
    bloom.reserve("reserved", 0.001, 100, expansion=1)
    bloom.madd("reserved", *EARLY)
    bloom.insert("fixed", EARLY, capacity=1000, noScale=True)
    bloom.add("default", EARLY[0])
    bloom.madd("default", *EARLY)
    dumps.load(client, "loaded", dumps.scan(client, "default"))
    for kind in KINDS:
        load(client, kind, early_file(kind))
    load(client, "merged", build_file(["other"], "--kind=classic", "-n2000"))
    load(client, "merged", early_file("classic"), "MERGE")
    load(client, "replaced", early_file("window"))
    load(client, "replaced", early_file("blocked"), "REPLACE")
    client.cf().create("cf-reserved", 3000, bucket_size=3)
    client.cf().insert("cf-reserved", EARLY)
    client.cf().insert("cf-grown", [*range(400), *EARLY], capacity=256)
    for item in range(400):
        client.cf().delete("cf-grown", item)
    client.execute_command("CF.COMPACT", "cf-grown")
    dumps.load(client, "cf-loaded", dumps.scan(client, "cf-grown"), "cf")
    for name, words in [("cuckoo", ["KIND", "cuckoo"]), ("timed", ["FOR", "1h"])]:
        reserve(client, f"own-{name}", 0.001, 2000, *words, "METADATA", b"\0\xff")
        client.bf().madd(f"own-{name}", "gone", *EARLY)
    client.execute_command("BLOOMWIRE.DEL", "own-cuckoo", "gone", "never added")
    populate_by_settings(client)
    client.expire("default", 100_000)


def populate_by_settings(client):
    """A replica, or the server after a restart, has other settings than these."""
    prefix = setting_prefix(client)
    before = client.config_get(f"{prefix}?f-*")
    changes = {"bf-error-rate": 0.003, "bf-initial-size": 2000, "bf-expansion-factor": 3}
    changes |= {"cf-initial-size": 8, "cf-bucket-size": 1, "cf-max-iterations": 3}
    for name, value in changes.items():
        client.config_set(prefix + name, value)
    client.bf().reserve("set-reserved", 0.01, 10)
    client.bf().madd("set-reserved", *EARLY)
    client.bf().madd("set-default", *EARLY)
    client.bf().insert("set-fixed", EARLY, noScale=True)
    client.config_set(f"{prefix}cf-expansion-factor", 2)
    client.cf().insert("cf-set", EARLY, capacity=2)
    for name, value in before.items():
        client.config_set(name, value)


def add_late_to(client, key):
    if key.startswith(b"cf-"):
        client.cf().insert(key, LATE)
    else:
        client.bf().madd(key, *LATE)


def add_late(client):
    for key in client.keys():
        add_late_to(client, key)
        if key.startswith(b"cf-"):
            continue
        # Counting and window filters change even for an item that is not new.
        assert client.bf().add(key, LATE[0]) == 0


def state(client):
    keys = client.keys()
    assert keys
    return {key: (client.type(key), client.ttl(key) > 0, dumps.scan(client, key)) for key in keys}


def assert_holds(client, expected):
    assert state(client) == expected
    for key in expected:
        assert all(contains(client, key, *EARLY, *LATE)), key


def assert_survives_a_crash(server):
    expected = state(server.client)
    server.kill()
    server.start()
    assert_holds(server.client, expected)


def finish(client, command, status):
    client.execute_command(command)
    busy = ["rdb_bgsave_in_progress", "aof_rewrite_in_progress", "aof_rewrite_scheduled"]
    wait_until(lambda: not any(map(client.info("persistence").get, busy)))
    assert client.info("persistence")[status] == "ok"


def test_rdb(server, client):
    populate(client)
    add_late(client)
    finish(client, "BGSAVE", "rdb_last_bgsave_status")
    assert_survives_a_crash(server)


def test_aof(start):
    server = start(appendonly="yes", appendfsync="always")
    populate(server.client)
    add_late(server.client)
    assert_survives_a_crash(server)


@pytest.mark.parametrize("preamble", ["yes", "no"])
def test_aof_rewrite(start, preamble):
    server = start(appendonly="yes", appendfsync="always", aof_use_rdb_preamble=preamble)
    populate(server.client)
    finish(server.client, "BGREWRITEAOF", "aof_last_bgrewrite_status")
    (base,) = server.folder.glob("appendonlydir/*.2.base.*")
    assert (b"BF.LOADCHUNK" in base.read_bytes()) == (preamble == "no")
    add_late(server.client)
    assert_survives_a_crash(server)


def test_an_empty_cuckoo_filter_survives_a_rewrite_though_its_dump_is_empty(start):
    server = start(appendonly="yes", aof_use_rdb_preamble="no")
    server.client.cf().create("f", 5000)
    finish(server.client, "BGREWRITEAOF", "aof_last_bgrewrite_status")
    server.kill()
    server.start()
    assert server.client.cf().info("f").bucketNum == 4096


def test_aof_replay_drops_nothing_under_a_lower_limit(start):
    server = start(appendonly="yes", appendfsync="always", maxmemory="2mb")
    server.client.config_set("maxmemory", 0)
    server.client.bf().insert("large", EARLY + LATE, capacity=2_000_000)
    assert_survives_a_crash(server)


def test_kill_in_the_middle_of_adds_loses_no_acknowledged_key(start):
    server = start(appendonly="yes", appendfsync="always")
    acknowledged = []

    def add_until_killed():
        bloom = server.connect().bf()
        with pytest.raises(ConnectionError):
            while True:
                items = [f"key-{len(acknowledged) + i}" for i in range(20)]
                bloom.madd("f", *items)
                acknowledged.extend(items)

    writer = threading.Thread(target=add_until_killed)
    writer.start()
    wait_until(lambda: len(acknowledged) >= 400)
    server.kill()
    writer.join()
    server.start()
    assert all(server.client.bf().mexists("f", *acknowledged))


def start_primary(start):
    port = free_port()
    return start(bind="127.0.0.1", port=port, repl_diskless_sync_delay=0).client, port


def catch_up(primary, replica):
    goal = primary.info("replication")["master_repl_offset"]

    def has_caught_up():
        info = replica.info("replication")
        return info["master_link_status"] == "up" and info["slave_repl_offset"] >= goal

    wait_until(has_caught_up)


def start_replica(start, primary, port, **settings):
    replica = start(**settings).client
    replica.replicaof("127.0.0.1", port)
    wait_until(lambda: primary.info("replication").get("slave0", {}).get("state") == "online")
    return replica


@pytest.mark.parametrize("diskless", ["disabled", "swapdb"])
def test_a_replica_gets_the_snapshot_and_later_adds(start, diskless):
    primary, port = start_primary(start)
    populate(primary)
    replica = start_replica(start, primary, port, repl_diskless_load=diskless)
    add_late(primary)
    catch_up(primary, replica)
    assert_holds(replica, state(primary))
    with pytest.raises(ResponseError, match="read only"):
        replica.bf().add("default", "a")


def test_a_replica_follows_every_command_whatever_its_own_limit(start):
    primary, port = start_primary(start)
    replica = start_replica(start, primary, port)
    replica.config_set("maxmemory", 1)
    populate(primary)
    primary.bf().insert("large", EARLY, capacity=1_000_000)
    add_late(primary)
    # The primary has no room for this filter's second layer, so the replica must not add one.
    primary.config_set("maxmemory", primary.info()["used_memory"] + (2 << 20))
    with pytest.raises(ResponseError, match="not enough memory"):
        primary.bf().insert("cut", [*EARLY, *LATE, *range(100)], capacity=1000, expansion=4000)
    catch_up(primary, replica)
    assert state(replica) == state(primary)
    assert replica.bf().card("cut") == 1000


def test_a_timed_filter_turns_alike_on_a_replica_and_after_a_restart(start):
    port = free_port()
    server = start(
        bind="127.0.0.1",
        port=port,
        repl_diskless_sync_delay=0,
        appendonly="yes",
        appendfsync="always",
    )
    primary = server.client
    replica = start_replica(start, primary, port)
    reserve(primary, "f", 0.01, 500, "FOR", "70ms", "GENERATIONS", 8)
    for step in range(20):
        primary.bf().madd("f", "again", *EARLY[step::20])
        primary.cf().insertnx("f", ["once", step])
        time.sleep(0.006)
    catch_up(primary, replica)
    expected = dump(primary, "f")
    assert dump(replica, "f") == expected
    server.kill()
    server.start()
    assert dump(primary, "f") == expected
    wait_until(lambda: not replica.bf().exists("f", "again"))


def test_dump_restore_and_copy(client):
    populate(client)
    for key in client.keys():
        client.persist(key)
        expected = dumps.scan(client, key)
        client.restore("restored", 0, client.dump(key), replace=True)
        client.copy(key, "copied", replace=True)
        add_late_to(client, key)
        assert dumps.scan(client, "restored") == dumps.scan(client, "copied") == expected
        digests = client.execute_command("DEBUG", "DIGEST-VALUE", "restored", "copied", key)
        assert digests[0] == digests[1] != digests[2]
