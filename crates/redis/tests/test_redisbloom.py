"""The module against what RedisBloom 8.8.0 replied and dumped, and under redis-py's client."""

from pathlib import Path

import pytest
from redis import ResponseError

from harness import dumps
from harness.record import replay

REPLIES = Path(__file__).parent / "fixtures"
FOREIGN = Path(__file__).parents[2] / "foreign/tests/fixtures"

NUMBERED = [f"key-{i}" for i in range(1000)]
UNICODE = (FOREIGN / "keys.txt").read_bytes().split(b"\n")[:-1]
OTHERS = [f"other-{i}" for i in range(10_000)]

# Name, arguments of BF.RESERVE, keys, and RedisBloom's BF.INFO and false positives among OTHERS.
RECORDED = [
    ("scaling", "0.01 1000", NUMBERED, [1000, 1480, 1, 998, 2], 47),
    ("nonscaling", "0.01 1000 NONSCALING", NUMBERED, [1000, 1296, 1, 998, None], 85),
    ("default-grown", None, NUMBERED, [1500, 2976, 4, 996, 2], 100),
    ("expansion4", "0.001 50 EXPANSION 4", NUMBERED, [1050, 2632, 3, 998, 4], 12),
    ("unicode", "0.01 250", UNICODE, [250, 448, 1, 205, 2], 12),
]


def figures(client, key):
    info = client.bf().info(key)
    return [info.capacity, info.size, info.filterNum, info.insertedNum, info.expansionRate]


@pytest.mark.parametrize("protocol", [2, 3])
def test_replies_are_the_recorded_bytes(server, protocol):
    fixture = REPLIES / f"replies-resp{protocol}.tsv"
    assert replay(server.socket, protocol, fixture) == fixture.read_text().splitlines()


def test_dumps_are_redisblooms(client):
    for name, reserve, keys, _, _ in RECORDED:
        if reserve:
            client.execute_command("BF.RESERVE", name, *reserve.split())
        client.bf().madd(name, *keys)
        assert dumps.scan(client, name) == dumps.read(FOREIGN / f"redis/{name}.scandump"), name


def test_redisblooms_dumps_load_and_answer_as_there(client):
    for name, _, keys, info, false_positives in RECORDED:
        dumps.load(client, name, dumps.read(FOREIGN / f"redis/{name}.scandump"))
        assert figures(client, name) == info
        assert all(client.bf().mexists(name, *keys))
        assert sum(client.bf().mexists(name, *OTHERS)) == false_positives


def test_a_loaded_filter_grows_like_the_original(client):
    client.bf().madd("half", *NUMBERED[:500])
    dumps.load(client, "copy", dumps.scan(client, "half"))
    client.bf().madd("copy", *NUMBERED[500:])
    assert dumps.scan(client, "copy") == dumps.read(FOREIGN / "redis/default-grown.scandump")


def test_a_load_cut_short_misses_no_key(client):
    for chunk in dumps.read(FOREIGN / "redis/default-grown.scandump"):
        client.bf().loadchunk("f", *chunk)
        client.execute_command("DEBUG", "RELOAD")
        assert all(client.bf().mexists("f", *NUMBERED))


def test_a_large_layer_moves_in_chunks_of_16_mib(client):
    client.bf().reserve("big", 0.01, 13_000_000)
    client.bf().madd("big", *NUMBERED)
    chunks = dumps.scan(client, "big")
    assert [len(data) >> 20 for _, data in chunks] == [0, 16, 1]
    dumps.load(client, "copy", chunks)
    client.execute_command("DEBUG", "RELOAD")
    assert dumps.scan(client, "copy") == chunks


@pytest.mark.parametrize("protocol", [2, 3])
def test_every_call_of_the_bloom_client(server, protocol):
    bloom = server.connect(protocol).bf()
    assert bloom.create("f", 0.001, 50, expansion=3)
    assert (bloom.add("f", "a"), bloom.add("f", "a")) == (1, 0)
    assert bloom.madd("f", "a", b"\0\xff", "") == [0, 1, 1]
    assert (bloom.exists("f", b"\0\xff"), bloom.exists("f", b"\0")) == (1, 0)
    assert bloom.mexists("f", "", "b") == [1, 0]
    assert bloom.card("f") == 3
    assert bloom.insert("g", ["a", "b"], capacity=2, error=0.0001, noScale=True) == [1, 1]
    with pytest.raises(ResponseError, match="non scaling filter is full"):
        bloom.add("g", "c")
    with pytest.raises(ResponseError, match="not found"):
        bloom.insert("h", ["a"], noCreate=True)
    assert figures(server.client, "f") == [50, 200, 1, 3, 3]
    assert bloom.loadchunk("copy", *bloom.scandump("g", 0))


def test_words_are_read_in_any_case_and_items_are_not_options(client):
    run = client.execute_command
    assert run("bf.insert", "items", "capacity", 7, "nonscaling", "items", "NOCREATE") == [1]
    assert run("Bf.Info", "items", "capacity") == [7]
    assert client.bf().reserve("nonscaling", 0.01, 10, expansion=3)
    assert client.bf().info("nonscaling").expansionRate == 3


def test_insert_knows_its_words_by_their_first_letters(client):
    run = client.execute_command
    assert run("BF.INSERT", "f", "CAP", 7, "ERR", 0.001, "EXP", 3, "ITEM", "a") == [1]
    assert run("BF.DEBUG", "f") == [
        b"size:1",
        b"bytes:16 bits:128 hashes:11 hashwidth:64 capacity:7 size:1 ratio:0.0005",
    ]
    assert client.bf().info("f").expansionRate == 3
    with pytest.raises(ResponseError, match="not found"):
        run("BF.INSERT", "g", "NOC", "I", "a")
