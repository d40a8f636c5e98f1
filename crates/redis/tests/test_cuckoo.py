"""The CF commands, against the facts of RedisBloom's behaviour and a plain model of its tables."""

import random
import struct

import pytest
from redis import ResponseError

from harness import dumps
from harness.files import build_file, contains, load
from harness.wire import Wire

ITEMS = [f"item-{i}" for i in range(3000)]
WRONGTYPE = "-WRONGTYPE Operation against a key holding the wrong kind of value"
CAPACITY = "-Capacity must be in the range [2 * BUCKETSIZE, 1073741824]"
INFO = (
    "+Size|:1080|+Number of buckets|:512|+Number of filters|:1|+Number of items inserted|:5|"
    "+Number of items deleted|:1|+Bucket size|:2|+Expansion rate|:1|+Max iterations|:20"
)

# A command, its reply in RESP2 with `|` between lines, and its reply in RESP3 if that differs.
SESSION = [
    ("SET str x", "+OK"),
    ("BF.ADD bloom a", ":1", "#t"),
    ("CF.RESERVE f 1000", "+OK"),
    ("CF.RESERVE f 1000", "-ERR item exists"),
    ("CF.RESERVE g x", "-Bad capacity"),
    ("CF.RESERVE g 3", CAPACITY),
    ("CF.RESERVE g 1073741825", CAPACITY),
    ("CF.RESERVE g 15 BUCKETSIZE 8", CAPACITY),
    ("CF.RESERVE g 10 BUCKETSIZE", "-ERR wrong number of arguments for 'cf.reserve' command"),
    ("CF.RESERVE g 10 BUCKETSIZE x", "-Couldn't parse BUCKETSIZE"),
    ("CF.RESERVE g 999 BUCKETSIZE 256", "-BUCKETSIZE: value must be in the range [1, 255]"),
    ("CF.RESERVE g 10 MAXITERATIONS 0", "-MAXITERATIONS: value must be in the range [1, 65535]"),
    ("CF.RESERVE g 10 EXPANSION -1", "-EXPANSION: value must be in the range [0, 32768]"),
    ("CF.SCANDUMP f 0", "*2|:0|$-1", "*2|:0|_"),
    ("CF.ADD f a", ":1", "#t"),
    ("CF.ADD f a", ":1", "#t"),
    ("CF.ADDNX f a", ":0", "#f"),
    ("CF.ADDNX f b", ":1", "#t"),
    ("CF.INSERT f ITEMS a c", "*2|:1|:1", "*2|#t|#t"),
    ("CF.INSERTNX f NOCREATE ITEMS c d", "*2|:0|:1"),
    ("CF.COUNT f a", ":3"),
    ("CF.DEL f b", ":1", "#t"),
    ("CF.DEL f b", ":0", "#f"),
    ("CF.EXISTS f a", ":1", "#t"),
    ("CF.MEXISTS f a b", "*2|:1|:0", "*2|#t|#f"),
    ("CF.INFO f", f"*16|{INFO}", f"%8|{INFO}"),
    (
        "CF.DEBUG f",
        "$79|bktsize:2 buckets:512 items:5 deletes:1 filters:1 max_iterations:20 expansion:1",
    ),
    ("CF.COMPACT f", "+OK"),
    ("TYPE f", "+MBbloomCF"),
    ("CF.RESERVE fixed 4 EXPANSION 0", "+OK"),
    ("CF.INSERT fixed ITEMS a a a", "*3|:1|:1|:-1", "*3|#t|#t|#f"),
    ("CF.ADD fixed a", "-Filter is full"),
    ("CF.INSERT none NOCREATE ITEMS a", "-ERR not found"),
    ("CF.INSERT none WHAT ITEMS a", "-Unknown argument received"),
    ("CF.INSERT none CAPACITY x ITEMS a", "-Bad capacity"),
    ("CF.INSERT none NOCREATE ITEMS", "-ERR wrong number of arguments for 'cf.insert' command"),
    ("CF.COUNT none a", ":0"),
    ("CF.EXISTS str a", ":0", "#f"),
    ("CF.DEL none a", "-Not found"),
    ("CF.DEL bloom a", "-Not found"),
    ("CF.COMPACT none", "-Cuckoo filter was not found"),
    ("CF.INFO none", "-ERR not found"),
    ("CF.ADD bloom a", WRONGTYPE),
    ("BF.ADD f a", WRONGTYPE),
    ("BF.INFO f", WRONGTYPE),
    ("CF.SCANDUMP f x", "-Invalid position"),
    ("CF.LOADCHUNK none 0 x", "-Invalid position"),
    ("CF.LOADCHUNK none 1 x", "-Invalid header"),
    ("CF.LOADCHUNK none 2 x", "-ERR not found"),
    ("CF.LOADCHUNK f 1 x", "-ERR item exists"),
    ("CF.LOADCHUNK f 9999 x", "-Couldn't load chunk!"),
]


@pytest.mark.parametrize("protocol", [2, 3])
def test_replies(server, protocol):
    wire = Wire(server.socket, protocol)
    for command, *replies in SESSION:
        reply = wire.ask(command.split()).decode().removesuffix("\r\n").replace("\r\n", "|")
        assert reply == replies[0 if protocol == 2 else -1], command
    wire.close()


@pytest.mark.parametrize("protocol", [2, 3])
def test_every_call_of_the_cuckoo_client(server, protocol):
    cuckoo = server.connect(protocol).cf()
    assert cuckoo.create("f", 100, expansion=3, bucket_size=3, max_iterations=7)
    assert (cuckoo.add("f", "a"), cuckoo.addnx("f", "a")) == (1, 0)
    assert cuckoo.insert("f", ["a", b"\0\xff"], nocreate=True) == [1, 1]
    assert cuckoo.insertnx("g", ["", ""], capacity=5000) == [1, 0]
    assert (cuckoo.count("f", "a"), cuckoo.delete("f", "a"), cuckoo.exists("f", "a")) == (2, 1, 1)
    assert cuckoo.mexists("f", b"\0\xff", "b") == [1, 0]
    info = server.client.cf().info("f")
    assert (info.bucketNum, info.bucketSize, info.expansionRate, info.size) == (64, 3, 4, 248)
    assert cuckoo.loadchunk("copy", *cuckoo.scandump("g", 0))


def murmur(data):
    prime, mask = 0xC6A4A7935BD1E995, 2**64 - 1

    def stir(x):
        return (x ^ x >> 47) * prime & mask

    h = len(data) * prime & mask
    for at in range(0, len(data), 8):
        word = int.from_bytes(data[at : at + 8], "little")
        h = (h ^ (stir(word * prime & mask) if at + 8 <= len(data) else word)) * prime & mask
    h = stir(h)
    return h ^ h >> 47


class Model:
    def __init__(self, buckets, size, iterations, expansion):
        self.shape = size, iterations, expansion
        self.tables = [[[0] * size for _ in range(buckets)]]
        self.items = self.deletes = 0

    @staticmethod
    def swap(tables, h, mark, old, new):
        for table in tables:
            for bucket in table[h % len(table)], table[(h ^ mark * 0x5BD1E995) % len(table)]:
                if old in bucket:
                    bucket[bucket.index(old)] = new
                    return True
        return False

    def add(self, item):
        size, iterations, expansion = self.shape
        h = murmur(item)
        mark = h % 255 + 1
        self.items += 1
        if self.swap(self.tables[::-1], h, mark, 0, mark):
            return
        trial, at, held = [list(bucket) for bucket in self.tables[-1]], h, mark
        for step in range(iterations):
            bucket = trial[at % len(trial)]
            bucket[step % size], held = held, bucket[step % size]
            at ^= held * 0x5BD1E995
            if 0 in (bucket := trial[at % len(trial)]):
                bucket[bucket.index(0)] = held
                self.tables[-1] = trial
                return
        self.tables.append([[0] * size for _ in range(len(trial) * expansion)])
        self.swap(self.tables[-1:], h, mark, 0, mark)

    def delete(self, item):
        h = murmur(item)
        assert self.swap(self.tables[::-1], h, h % 255 + 1, h % 255 + 1, 0)
        self.items, self.deletes = self.items - 1, self.deletes + 1
        if len(self.tables) > 1 and self.deletes > self.items * 0.1:
            self.deletes = 0
            while len(self.tables) > 1:
                for at, bucket in enumerate(self.tables[-1]):
                    for slot, mark in enumerate(bucket):
                        if mark and self.swap(self.tables[:-1], at, mark, 0, mark):
                            bucket[slot] = 0
                if any(map(any, self.tables[-1])):
                    break
                self.tables.pop()

    def dump(self):
        counts = self.items, len(self.tables[0]), self.deletes, len(self.tables)
        chunks = [(1, struct.pack("<4Q3H", *counts, *self.shape))]
        for table in self.tables:
            data = b"".join(map(bytes, table))
            chunks.append((chunks[-1][0] + len(data), data))
        return chunks


@pytest.mark.parametrize("shape", [(64, 2, 20, 1), (16, 3, 5, 2), (32, 1, 50, 4)])
def test_the_dump_is_the_models_through_growth_and_removal(client, shape):
    buckets, size, iterations, expansion = shape
    model, cuckoo = Model(*shape), client.cf()
    cuckoo.create("f", buckets * size, expansion, size, iterations)
    items = [item.encode() for item in ITEMS[:700]]
    cuckoo.insert("f", items)
    for item in items:
        model.add(item)
    assert len(model.tables) > 2
    random.Random(1).shuffle(items)
    while items:
        assert dumps.scan(client, "f") == model.dump()
        assert all(cuckoo.mexists("f", *items))
        for item in items[:100]:
            assert cuckoo.delete("f", item)
            model.delete(item)
        del items[:100]
    assert cuckoo.info("f").filterNum == 1


def test_a_load_cut_short_misses_no_item_and_takes_no_change(client):
    cuckoo = client.cf()
    cuckoo.insert("whole", ITEMS)
    header, *chunks = dumps.scan(client, "whole")
    cuckoo.loadchunk("f", *header)
    with pytest.raises(ResponseError, match="chunk is missing"):
        cuckoo.loadchunk("f", *chunks[1])
    for chunk in chunks:
        client.execute_command("DEBUG", "RELOAD")
        assert all(cuckoo.mexists("f", *ITEMS))
        for request in [cuckoo.add, cuckoo.addnx, cuckoo.delete, cuckoo.count]:
            with pytest.raises(ResponseError, match="lacks chunks"):
                request("f", "a")
        cuckoo.loadchunk("f", *chunk)
        cuckoo.loadchunk("f", *chunk)
    assert dumps.scan(client, "f") == [header, *chunks]


def test_a_large_table_moves_in_chunks_of_16_mib(client):
    client.cf().create("big", 3 << 23, bucket_size=3)
    client.cf().insert("big", ITEMS)
    chunks = dumps.scan(client, "big")
    assert [len(data) >> 20 for _, data in chunks] == [0, 16, 8]
    dumps.load(client, "copy", chunks, "cf")
    assert dumps.scan(client, "copy") == chunks


def test_growth_has_limits(client):
    cuckoo = client.cf()
    stored = cuckoo.insert("f", ["a"] * 5000, capacity=4)
    assert (stored.count(1), stored.count(-1)) == (2 * 1025, 2950)
    with pytest.raises(ResponseError, match="Maximum expansions reached"):
        cuckoo.add("f", "b")

    cuckoo.create("g", 4096, expansion=32768)
    client.config_set("maxmemory", "20mb")
    with pytest.raises(ResponseError, match="not enough memory"):
        cuckoo.insert("g", ["a"] * 5)
    with pytest.raises(ResponseError, match="not enough memory"):
        cuckoo.create("h", 2**30)
    client.config_set("maxmemory", 1)
    assert (cuckoo.delete("g", "a"), cuckoo.count("g", "a")) == (1, 3)


def test_the_commands_serve_bloomwires_filters_and_the_other_way_round(client):
    cuckoo = client.cf()
    load(client, "file", build_file(["a"], "--kind=counting", "-n100"))
    assert (cuckoo.add("file", "a"), cuckoo.addnx("file", "a")) == (1, 0)
    assert (cuckoo.delete("file", "a"), cuckoo.count("file", "a")) == (1, 1)
    load(client, "bits", build_file(["a"], "--kind=blocked"))
    assert cuckoo.exists("bits", "a") == 1
    with pytest.raises(ResponseError, match="blocked filters cannot remove"):
        cuckoo.delete("bits", "a")

    cuckoo.add("f", "a")
    assert contains(client, "f", "a", "b") == [1, 0]
    assert client.execute_command("BLOOMWIRE.DEL", "f", "a", "a") == [1, 0]


def test_repeats_of_one_item_fill_a_filter(client):
    for _ in range(125):
        client.cf().add("f", "a")
    with pytest.raises(ResponseError, match="Maximum expansions"):
        client.cf().add("f", "b")
    assert [client.cf().addnx("g", "a") for _ in range(200)] == [1] + [0] * 199
