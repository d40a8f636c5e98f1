"""Filters that BLOOMWIRE.RESERVE makes: every kind, removal, and forgetting by time."""

import struct
import time

import pytest
from redis import ResponseError

from harness.files import KINDS, build_file, contains, dump, load, reserve, with_checksums
from harness.server import wait_until

ITEMS = [str(i) for i in range(500)]
HOUR = 3_600_000


def info(client, key):
    reply = client.execute_command("BLOOMWIRE.INFO", key)
    pairs = reply.items() if isinstance(reply, dict) else zip(reply[::2], reply[1::2], strict=True)
    return {name.decode(): value for name, value in pairs}


def test_a_reserved_filter_is_the_file_that_the_command_builds(client):
    for words, flags in [
        ("", ""),
        *((f"kind {kind.upper()}", f"--kind={kind}") for kind in KINDS),
        ("HASH xxh3 SEED 7 IGNORECASE", "--hash=xxh3 --seed=7 --ignore-case"),
        ("KEYTYPE int METADATA v7", "--key-type=int --metadata=v7"),
    ]:
        client.delete("f")
        reserve(client, "f", 0.001, 600, *words.split())
        # A cuckoo filter's bytes depend on the order of its keys, which `build` does not keep.
        items = ITEMS[:1] if "cuckoo" in flags else ITEMS
        client.bf().madd("f", *items)
        assert dump(client, "f") == build_file(items, "-n600", "-p0.001", *flags.split()), words
    reserve(client, "g", 0.001, 600, "KIND", "window", "GENERATIONS", 3)
    assert dump(client, "g")[9] == 3


def test_bad_requests_name_the_cause_and_make_nothing(client):
    client.config_set("maxmemory", "20mb")
    for words, cause in [
        ("x 100", "bad error rate"),
        ("1 100", "above 0 and below 1"),
        ("0.01 -1", "bad capacity"),
        ("0.01 100000000", "not enough memory"),
        ("0.01 100 KIND static", "KIND is one of classic, blocked"),
        ("0.01 100 KIND", "KIND needs a value"),
        ("0.01 100 KIND timed", "needs FOR"),
        ("0.01 100 KIND cuckoo FOR 1m", "needs KIND window"),
        ("0.01 100 FOR 600", "with its unit"),
        ("0.01 100 FOR 0s", "with its unit"),
        ("0.01 100 GENERATIONS 300", "GENERATIONS is not a whole number"),
        ("0.01 100 KIND classic GENERATIONS 3", "does not suit the kind"),
        ("0.01 100 HASH mix64", "needs KEYTYPE int"),
        ("0.01 100 KEYTYPE int IGNORECASE", "for text items"),
        ("0.01 100 SECRET 00", "SECRET is not an option"),
    ]:
        with pytest.raises(ResponseError, match=cause):
            reserve(client, "f", *words.split())
    assert not client.keys()
    client.bf().add("f", "a")
    with pytest.raises(ResponseError, match="item exists"):
        reserve(client, "f", 0.01, 100)


@pytest.mark.parametrize("protocol", [2, 3])
def test_info(server, protocol):
    client = server.connect(protocol)
    reserve(client, "f", 0.01, 1000, "KIND", "cuckoo", "METADATA", b"\0v7")
    client.bf().madd("f", *ITEMS)
    figures = info(client, "f")
    assert (figures["kind"], figures["metadata"]) == (b"cuckoo", b"\0v7")
    assert (figures["estimated_keys"], float(figures["fill"])) == (500, 0.5)
    assert (figures["overfull"], figures["duration"]) == (0, None)
    assert figures["bytes"] == len(dump(client, "f")) - 128  # the header, and the metadata
    assert float(figures["target_rate"]) == 0.01
    assert 0.003 < float(figures["estimated_rate"]) < 0.005


@pytest.mark.parametrize("kind", ["cuckoo", "counting"])
def test_removal_takes_one_copy(client, kind):
    reserve(client, "f", 1e-6, 100, "KIND", kind, "KEYTYPE", "int", "HASH", "mix64")
    client.bf().madd("f", 1, 1, 2)
    with pytest.raises(ResponseError, match="integer"):
        client.execute_command("BLOOMWIRE.DEL", "f", 2, "x")
    assert client.execute_command("BLOOMWIRE.DEL", "f", 1, 2, 2, 3) == [1, 1, 0, 0]
    assert contains(client, "f", "1", "2") == [1, 0]


def test_a_cuckoo_filter_without_room_says_so_and_loses_nothing(client):
    reserve(client, "f", 0.01, 100, "KIND", "cuckoo")
    with pytest.raises(ResponseError, match="copies"):
        client.bf().madd("f", *["a"] * 6)
    for add, items in [(client.bf().insert, ITEMS), (client.cf().insert, ITEMS[200:])]:
        with pytest.raises(ResponseError, match="full"):
            add("f", items)
    assert all(contains(client, "f", "a", *ITEMS[:100]))
    assert info(client, "f")["overfull"]


def test_unicode_rules(client):
    reserve(client, "f", 1e-6, 100, "UNICODE", "caseless")
    client.bf().add("f", "Stra\u00dfe \u00c9")
    assert contains(client, "f", "STRASSE e\u0301", "Strasse e") == [1, 0]


def with_time(file, now):
    return with_checksums(file[:80] + struct.pack("<Q", now) + file[88:])


def time_of(file):
    return struct.unpack_from("<Q", file, 80)[0]


def test_items_are_forgotten_with_no_add_to_move_the_clock(client):
    reserve(client, "f", 1e-6, 100, "FOR", "100ms")
    start = time.time()
    client.bf().add("f", "a")
    before = dump(client, "f")
    wait_until(lambda: contains(client, "f", "a") == [0])
    assert time.time() - start >= 0.1
    assert dump(client, "f") == before
    assert client.bf().add("f", "a") == 1


def test_a_file_keeps_its_time(client):
    reserve(client, "f", 1e-6, 100, "KIND", "window", "FOR", "1h", "AT", 5)
    client.bf().add("f", "a")
    client.execute_command("BLOOMWIRE.ADVANCE", "f", 2**63)
    file = dump(client, "f")
    assert abs(time_of(file) / 1000 - time.time()) < 600
    assert (info(client, "f")["kind"], info(client, "f")["duration"]) == (b"timed", HOUR)
    for hours_ago, present in [(0.8, 1), (2, 0), (-24, 1)]:
        load(client, "g", with_time(file, time_of(file) - int(hours_ago * HOUR)), "REPLACE")
        assert client.bf().exists("g", "a") == present
        assert client.bf().add("g", "a") != present
    for other_unit in [0, time_of(file) // 1000, time_of(file) * 10, time_of(file) * 1000]:
        with pytest.raises(ResponseError, match="milliseconds since 1970"):
            load(client, "h", with_time(file, other_unit))
