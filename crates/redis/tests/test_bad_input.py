"""No argument, chunk or saved value ends the server: the fixtures check that it still runs."""

import random
import struct

import pytest
from redis import ResponseError

from harness import dumps
from harness.files import KINDS, build_file, load, with_checksums

EXTREMES = [0, 1, 2**31, 2**32 - 1, 2**40, 2**61, 2**63, 2**64 - 1]
NUMBERS = [*EXTREMES, -1, -(2**63), 2**63 - 1, 2, 9, 32768, 2**30, 0.5, 0.01, 1e-300, 5e-324]
JUNK = ["", " ", "nan", "inf", "-inf", "1e999", "0x10", "%s%n", "a\r\nb", b"\0", b"\xff" * 100]
WORDS = "CAPACITY ERROR EXPANSION NOCREATE NONSCALING ITEMS SIZE MERGE REPLACE BUCKETSIZE".split()
WORDS += "KIND cuckoo window FOR 1ms 999999999y AT GENERATIONS SEED METADATA".split()


@pytest.fixture
def client(start):
    return start(maxmemory="20mb").client


def run_all(client, commands):
    """Gives each command's reply or error. None may be the sign of a panic."""
    pipeline = client.pipeline(transaction=False)
    pipeline.response_callbacks = {}
    for command in commands:
        pipeline.execute_command(*command)
    replies = pipeline.execute(raise_on_error=False)
    assert not [reply for reply in replies if "internal error" in str(reply)[:100]]
    return replies


def damaged(data, start=0, end=None):
    """`data` cut short, with each byte changed, and with extreme numbers written over it."""
    for at in range(start, end or len(data)):
        yield data[:at]
        yield data[:at] + bytes([data[at] ^ 1 << at % 8]) + data[at + 1 :]
        number = struct.pack("<Q", EXTREMES[at % len(EXTREMES)])
        yield (data[:at] + number + data[at + 8 :])[: len(data)]


def use_and_delete(key):
    return [
        ("BF.MADD", key, *range(20)),
        ("CF.INSERT", key, "NOCREATE", "ITEMS", *range(20)),
        ("BLOOMWIRE.DEL", key, *range(20)),
        ("BF.INFO", key),
        ("BF.SCANDUMP", key, 1),
        ("DEL", key),
    ]


STRIDE = 1 + len(use_and_delete(""))


def test_random_arguments(client):
    choose = random.Random(1)
    client.set("text", "x")
    client.bf().add("untouched", "a")
    load(client, "file", build_file(["1"], "--key-type=int"))
    client.cf().add("cuckoo", "a")
    names = client.command_list(module="bloomwire")
    names.sort()
    commands = []
    for _ in range(8000):
        words = [choose.choice([NUMBERS, NUMBERS, WORDS, JUNK]) for _ in range(choose.randrange(7))]
        key = choose.choice(["f", "f", "file", "cuckoo", "text", ""])
        commands.append([choose.choice(names), key, *map(choose.choice, words)])
        if choose.random() < 0.1:
            commands.append(["DEL", "f"])
    commands += [[command] for command in names]
    refused = sum(isinstance(reply, ResponseError) for reply in run_all(client, commands))
    assert 1000 < refused < len(commands) - 1000
    assert client.bf().exists("untouched", "a")


def test_every_extreme_size(client):
    commands = []
    for rate in [5e-324, 1e-323, 1e-300, 0.25, 0.999999]:
        for capacity in [1, 2**30]:
            for expansion in [0, 1, 32768]:
                commands.append(("BF.RESERVE", "f", rate, capacity, "EXPANSION", expansion))
                commands += use_and_delete("f")
    assert b"OK" in run_all(client, commands)


def test_a_chain_that_cannot_grow_further_says_so_and_keeps_its_keys(client):
    client.bf().reserve("f", 1e-320, 1, expansion=1)
    with pytest.raises(ResponseError, match="too small"):
        client.bf().madd("f", *range(1000))
    client.execute_command("DEBUG", "RELOAD")
    assert all(client.bf().mexists("f", *range(client.bf().card("f"))))


def test_a_few_bytes_that_ask_for_terabytes_need_no_maxmemory_to_be_refused(server):
    bloom = server.client.bf()
    bloom.add("small", "a")
    _, header = bloom.scandump("small", 0)
    huge = header[:20] + struct.pack("<QQ", 2**47, 2**50) + header[36:]
    with pytest.raises(ResponseError, match="not enough memory"):
        bloom.loadchunk("f", 1, huge)


def test_damaged_headers(client):
    client.bf().insert("good", range(5), capacity=2)
    _, header = client.bf().scandump("good", 0)
    commands = []
    for data in damaged(header):
        commands += [("BF.LOADCHUNK", "f", 1, data), *use_and_delete("f")]
    loads = run_all(client, commands)[::STRIDE]
    assert all(isinstance(reply, ResponseError) for reply in loads[::3]), "a cut header was taken"


def test_damaged_cuckoo_headers(client):
    client.cf().insert("good", range(20), capacity=8)
    (_, header), *chunks = dumps.scan(client, "good")
    commands = []
    for data in damaged(header):
        commands += [("CF.LOADCHUNK", "f", *chunk) for chunk in [(1, data), *chunks]]
        commands += [("CF.SCANDUMP", "f", 1), ("CF.INFO", "f"), *use_and_delete("f")]
    assert b"OK" in run_all(client, commands)


def test_misplaced_chunks_change_nothing(client):
    client.bf().madd("f", *range(200))
    before = dumps.scan(client, "f")
    first_end, last_end = before[1][0], before[-1][0]
    chunks = [(iterator, bytes(8)) for iterator in [-(2**63), -1, 0, 1, 8, 2**63 - 1]]
    chunks += [(first_end + 1, bytes(2)), (last_end + 1, bytes(1)), (9, b""), before[0]]
    replies = run_all(client, [("BF.LOADCHUNK", "f", *chunk) for chunk in chunks])
    assert all(isinstance(reply, ResponseError) for reply in replies)
    assert dumps.scan(client, "f") == before


def test_damaged_files_are_refused_and_change_nothing(client):
    file = build_file(["a"], "-n20", "--metadata=note")
    load(client, "f", file)
    before = dumps.scan(client, "f")
    modes = ["MERGE", "REPLACE"]
    changed = [data for data in damaged(file) if data != file]
    commands = [("BLOOMWIRE.LOAD", "f", mode, data) for data in changed for mode in modes]
    commands += [("BF.LOADCHUNK", "g", 1, data) for data in changed]
    assert all(isinstance(reply, ResponseError) for reply in run_all(client, commands))
    assert dumps.scan(client, "f") == before


def test_a_file_of_a_later_release_is_refused_as_that(client):
    file = build_file(["a"])
    for at, cause in [(4, "format version 99"), (5, "filter kind 99"), (6, "hash function 99")]:
        later = with_checksums(file[:at] + bytes([99]) + file[at + 1 :])
        for command in [
            ("BF.LOADCHUNK", "f", 1),
            ("CF.LOADCHUNK", "f", 1),
            ("BLOOMWIRE.LOAD", "f"),
        ]:
            with pytest.raises(ResponseError, match=f"unknown {cause}"):
                client.execute_command(*command, later)


def test_odd_files_with_right_checksums(client):
    for kind in KINDS:
        file = build_file(["a"], f"--kind={kind}", "-n10")
        assert with_checksums(file) == file
        commands = []
        for data in damaged(file, end=min(len(file), 128)):
            commands += [("BLOOMWIRE.LOAD", "f", with_checksums(data)), *use_and_delete("f")]
        assert b"OK" in run_all(client, commands)


def assert_damaged_restores_are_harmless(client, key):
    """Changes the module's part of a `DUMP`: what lies between the type's name and the trailer."""
    client.config_set("rdbcompression", "no")
    client.execute_command("DEBUG", "SET-SKIP-CHECKSUM-VALIDATION", 1)
    saved = client.dump(key)
    body, trailer = saved[:-10], saved[-10:]
    commands = []
    for data in damaged(body, start=10):
        commands += [("RESTORE", "f", 0, data + trailer), *use_and_delete("f")]
    restores = run_all(client, commands)[::STRIDE]
    # The server reads on into the trailer, which can stand in for the last few bytes.
    assert all(isinstance(reply, ResponseError) for reply in restores[:-40:3])


def test_damaged_restores(client):
    client.bf().insert("good", range(5), capacity=2)
    assert_damaged_restores_are_harmless(client, "good")
    load(client, "file", build_file(["a"], "-n10"))
    assert_damaged_restores_are_harmless(client, "file")
    client.cf().insert("cuckoo", range(20), capacity=8)
    assert_damaged_restores_are_harmless(client, "cuckoo")


def test_redisblooms_own_rdb_encoding_is_refused_by_name(server):
    client = server.client
    client.execute_command("DEBUG", "SET-SKIP-CHECKSUM-VALIDATION", 1)
    client.bf().add("f", "a")
    saved = client.dump("f")
    # The encoding's number is the last 10 bits of the type's 64-bit name.
    (name,) = struct.unpack(">Q", saved[2:10])
    with pytest.raises(ResponseError, match="Bad data format"):
        client.restore("g", 0, saved[:2] + struct.pack(">Q", name & ~1023 | 4) + saved[10:])
    assert "saved by RedisBloom" in server.log()
