"""Filters that BLOOMWIRE.RESERVE makes: every kind, removal, and forgetting by time."""

import struct
import time
import uuid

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
        ("0.01 KIND cuckoo", "only an elastic filter needs no capacity"),
        ("0.01 FOR 1m", "only an elastic filter needs no capacity"),
        ("0.01 100 KIND blocked MAXKEYS 500", "for an elastic filter"),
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


def test_a_rate_alone_makes_an_elastic_filter(client):
    reserve(client, "f", 0.001)
    client.bf().madd("f", *ITEMS[:300])
    load(client, "f", build_file(ITEMS[200:], "--kind=elastic", "-p0.001"), "MERGE")
    assert dump(client, "f") == build_file(ITEMS, "--kind=elastic", "-p0.001")
    with pytest.raises(ResponseError, match="reserve it with REMOVABLE"):
        client.execute_command("BLOOMWIRE.DEL", "f", "1")

    reserve(client, "g", 1e-9, "MAXKEYS", 400, "REMOVABLE")
    with pytest.raises(ResponseError, match="full"):
        client.bf().madd("g", "0", *ITEMS)
    assert client.execute_command("BLOOMWIRE.DEL", "g", "0", "1") == [1, 1]
    assert contains(client, "g", "0", "1", "399", "400") == [1, 0, 1, 0]
    assert (info(client, "g")["capacity"], info(client, "g")["removable"]) == (400, 1)


def test_a_replayed_reserve_makes_the_kind_that_it_made_before(start):
    server = start(appendonly="yes", appendfsync="always")
    reserve(server.client, "large", 1e-4, 1_000_000)
    reserve(server.client, "elastic", 1e-4, "REMOVABLE")
    server.client.bf().madd("elastic", "a", "a")
    files = {key: dump(server.client, key) for key in ["large", "elastic"]}
    server.kill()
    # As the first release logged it, which took classic for every strict filter.
    with next(server.folder.rglob("*.incr.aof")).open("ab") as log:
        log.write(b"*4\r\n$17\r\nBLOOMWIRE.RESERVE\r\n$3\r\nold\r\n$4\r\n1e-4\r\n$7\r\n1000000\r\n")
    server.start()
    assert {key: dump(server.client, key) for key in files} == files
    kinds = [info(server.client, key)["kind"] for key in ["large", "old"]]
    assert kinds == [b"blocked", b"classic"]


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
    for hours_ago, present in [(0.8, 1), (2, 0), (-0.5, 1)]:
        load(client, "g", with_time(file, time_of(file) - int(hours_ago * HOUR)), "REPLACE")
        assert client.bf().exists("g", "a") == present
        assert client.bf().add("g", "a") != present
    load(client, "g", with_time(file, time_of(file) + 24 * HOUR), "REPLACE")
    assert client.bf().exists("g", "a") == 1
    with pytest.raises(ResponseError, match="behind"):
        client.bf().add("g", "b")


def timed_file(client, unit, per_second, hours_ago):
    """Holds "a" for an hour. Its clock's record has the duration, the time and the unit's code."""
    reserve(client, "draft", 1e-6, 100, "FOR", "1h")
    client.bf().add("draft", "a")
    file = dump(client, "draft")
    client.delete("draft")
    now = int((time.time() - 3600 * hours_ago) * per_second)
    return with_checksums(file[:72] + struct.pack("<3Q", 3600 * per_second, now, unit) + file[96:])


def test_a_file_goes_by_the_unit_that_it_records_or_is_told(client):
    for code, name in enumerate(["s", "ms", "us", "ns"], 1):
        for hours_ago, present in [(0.5, 1), (3, 0)]:
            for unit, words in [(code, []), (code, ["UNIT", name]), (0, ["UNIT", name])]:
                file = timed_file(client, unit, 1000 ** (code - 1), hours_ago)
                load(client, "f", file, "REPLACE", *words)
                assert client.bf().exists("f", "a") == present
                assert client.bf().add("f", "b") == 1
                figures = info(client, "f")
                assert (figures["duration"], figures["clock_unit"]) == (HOUR, name.encode())
    for file, name, cause in [
        (timed_file(client, 0, 1, 0), "ms", "no recent time in ms"),
        (timed_file(client, 1, 1, 0), "ms", "no recent time in ms"),
        (timed_file(client, 0, 1, 0), "h", "UNIT is one of"),
        (build_file(["a"]), "ms", "for a timed filter"),
    ]:
        with pytest.raises(ResponseError, match=cause):
            load(client, "g", file, "UNIT", name)


@pytest.mark.parametrize("preamble", ["yes", "no"])
def test_a_file_without_a_unit_answers_at_its_own_time_for_good(start, preamble):
    server = start(appendonly="yes", appendfsync="always", aof_use_rdb_preamble=preamble)
    client = server.client
    file = timed_file(client, 0, 1000, 3)
    load(client, "f", file)
    client.bf().loadchunk("g", 1, file)
    for _ in ["as commanded", "replayed", "rewritten"]:
        for key in "fg":
            assert contains(client, key, "a", "b") == [1, 0]
            with pytest.raises(ResponseError, match="load it with UNIT"):
                client.bf().add(key, "b")
            assert dump(client, key) == file
        server.kill()
        server.start()
        client.bgrewriteaof()
        wait_until(lambda: not client.info("persistence")["aof_rewrite_in_progress"])


def test_a_number_or_an_id_is_one_item_however_it_is_spelled(client):
    identifier = uuid.UUID(int=7 << 100)
    texts = ["42", str(identifier).upper(), "192.0.2.7"]
    values = [struct.pack("<q", 42), identifier.bytes, bytes([192, 0, 2, 7])]
    for words, found in [([], 1), (["VERBATIM"], 0)]:
        for stored, asked in [(texts, values), (values, texts)]:
            client.delete("f")
            reserve(client, "f", 1e-6, 100, *words)
            client.bf().madd("f", *stored)
            assert contains(client, "f", *asked) == [found] * 3
            assert info(client, "f")["verbatim"] != found


def test_an_integer_whose_bytes_are_digits_is_an_item_like_any_other(client):
    number = str(int.from_bytes(b"12345678", "little"))
    for key, words in enumerate(["", "VERBATIM", "HASH mix64"]):
        reserve(client, key, 1e-6, 100, "KEYTYPE", "int", *words.split())
        assert client.bf().add(key, number) == 1
        assert contains(client, key, number, "7") == [1, 0]


@pytest.mark.parametrize(
    ("key_type", "entries", "covered", "others"),
    [
        (
            "domain",
            ["||ads.example^", "@@||ok.ads.example^", "x.ads.example", "b\u00fccher.example"],
            ["A.b.ADS.example", "ads.example.", "xn--bcher-kva.example"],
            ["ok.ads.example", "bads.example", "www.b\u00fccher.example"],
        ),
        (
            "ip",
            ["192.0.2.0/24", "@@192.0.2.9", "192.0.2.1", "2001:db8::/32"],
            ["192.0.2.200", "2001:db8::1"],
            ["192.0.2.9", "192.0.3.1"],
        ),
    ],
)
def test_a_blocklist_answers_for_what_its_entries_cover(start, key_type, entries, covered, others):
    server = start(appendonly="yes", appendfsync="always")
    client = server.client
    for key, size in [("sized", [100]), ("elastic", [])]:
        reserve(client, key, 1e-6, *size, "KEYTYPE", key_type)
        with pytest.raises(ResponseError, match="this filter's items are"):
            client.bf().madd(key, others[-1], "not / an entry")
        for entry in entries:
            client.bf().add(key, entry)
    load(client, "loaded", dump(client, "sized"))
    files = {key: dump(client, key) for key in ["sized", "elastic", "loaded"]}
    server.kill()
    server.start()
    for key, file in files.items():
        assert dump(client, key) == file
        assert contains(client, key, *covered, *others) == [1] * len(covered) + [0] * len(others)
        with pytest.raises(ResponseError, match="this filter's items are"):
            client.bf().exists(key, "not / a key")
