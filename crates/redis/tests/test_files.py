"""Bloomwire files answer in the server as they do on the command line."""

import subprocess

import pytest
from redis import ResponseError

from harness import dumps
from harness.files import COMMAND, KINDS, as_lines, build_file, contains, dump, load

OLD = [f"old-{i}" for i in range(300)]
NEW = [f"new-{i}" for i in range(300)]
OTHERS = [f"other-{i}" for i in range(3000)]


def test_every_kind_and_hash_gives_the_command_lines_answers_and_bytes(client, tmp_path):
    path = tmp_path / "f.bloom"
    for options in [*(f"--kind={kind}" for kind in KINDS), "--hash=xxh3", "--seed=5", "--prefix=7"]:
        path.write_bytes(build_file(OLD, options, "-n600", "--metadata=v1"))
        assert load(client, "f", path.read_bytes(), "REPLACE") == b"OK"
        assert dump(client, "f") == path.read_bytes()

        client.bf().madd("f", *NEW)
        subprocess.run([COMMAND, "add", path], input=as_lines(NEW), check=True)
        assert dump(client, "f") == path.read_bytes(), options

        asked = OLD + NEW + OTHERS
        query = subprocess.check_output([COMMAND, "query", path], input=as_lines(asked))
        flags = client.bf().mexists("f", *asked)
        assert as_lines(key for key, flag in zip(asked, flags, strict=True) if flag) == query
        assert all(flags[:600])
        assert contains(client, "f", *asked) == flags


def test_what_follows_a_file_is_passed_over(client):
    """`redis-cli --raw` adds a newline, and an image of flash ends in erased bytes."""
    file = build_file(OLD)
    for rest in [b"\n", b"\xff" * 4096]:
        load(client, "f", file + rest, "REPLACE")
        assert dump(client, "f") == file


def test_info(client):
    file = build_file(OLD, "-n1000")
    load(client, "f", file)
    info = client.bf().info("f")
    assert (info.capacity, info.size, info.filterNum) == (1000, len(file), 1)
    assert info.expansionRate is None
    assert info.insertedNum == client.bf().card("f") == pytest.approx(300, rel=0.05)
    assert client.type("f") == b"bloomwire"

    load(client, "g", build_file(OLD, "--kind=scalable", "-n100"))
    info = client.bf().info("g")
    assert (info.filterNum, info.expansionRate) == (3, 2)


def test_a_file_that_ignores_case(client):
    load(client, "f", build_file(["Ada@Example.com"], "--ignore-case", "-n100"))
    assert client.bf().mexists("f", "ada@example.COM", "bob@example.com") == [1, 0]


@pytest.mark.parametrize(
    ("key_type", "listed", "same", "fresh", "bad", "cause"),
    [
        ("int", "-1", "18446744073709551615", "7", "7x", "decimal integers"),
        ("hex", "00ff", "0x00FF", "0100", "00fg", "two digits"),
        ("hex", "00ff", "00FF", "0100", "00ff00", "length"),
    ],
)
def test_a_misspelt_item_is_an_error_and_never_absent(
    client, key_type, listed, same, fresh, bad, cause
):
    load(client, "f", build_file([listed], f"--key-type={key_type}", "-n100"))
    bloom = client.bf()
    assert bloom.exists("f", same) == 1
    for request in [
        lambda: bloom.exists("f", bad),
        lambda: bloom.mexists("f", fresh, bad),
        lambda: contains(client, "f", fresh, bad),
        lambda: bloom.add("f", bad),
        lambda: bloom.madd("f", fresh, bad),
    ]:
        with pytest.raises(ResponseError, match=cause):
            request()
    assert bloom.exists("f", fresh) == 0


def test_merging_a_rebuild_keeps_recent_keys_and_the_time_to_live(client):
    load(client, "f", build_file(OLD[:100], "-n600"), "merge")
    client.expire("f", 1000)
    client.bf().madd("f", *NEW)
    load(client, "f", build_file(OLD, "-n600"), "MERGE")
    assert dump(client, "f") == build_file(OLD + NEW, "-n600")
    assert client.ttl("f") > 0


def test_a_refused_load_names_the_cause_and_changes_nothing(client, tmp_path):
    secret = tmp_path / "secret"
    secret.write_text("0f" * 16)
    file, window = build_file(OLD, "-n600"), build_file(OLD, "--kind=window")
    hidden = build_file(OLD, "-n600", f"--secret-file={secret}")
    load(client, "f", file)
    load(client, "window", window)
    client.bf().add("chain", "a")
    client.set("text", "x")
    before = client.execute_command("DEBUG", "DIGEST")
    for key, data, mode, cause in [
        ("f", file, [], "REPLACE or MERGE"),
        ("f", file, ["UNION"], "REPLACE or MERGE"),
        ("new", file, ["UNION"], "REPLACE or MERGE"),
        ("f", build_file(NEW, "-n6000"), ["MERGE"], "differ in size"),
        ("f", build_file(NEW, "-n600", "--seed=1"), ["MERGE"], "differ in seed"),
        ("window", window, ["MERGE"], "window filters cannot merge"),
        ("chain", file, ["MERGE"], "RedisBloom filter"),
        ("text", file, ["REPLACE"], "WRONGTYPE"),
        ("new", hidden, [], "secret"),
        ("f", hidden, ["MERGE"], "secret"),
        ("f", file[:-1], ["REPLACE"], "truncated"),
        ("new", as_lines(OLD), [], "not a Bloomwire filter"),
    ]:
        with pytest.raises(ResponseError, match=cause):
            load(client, key, data, *mode)
    assert client.execute_command("DEBUG", "DIGEST") == before


def test_a_key_without_a_file_cannot_be_dumped(client):
    client.bf().add("chain", "a")
    for key, cause in [("chain", "use BF.SCANDUMP"), ("missing", "not found")]:
        with pytest.raises(ResponseError, match=cause):
            dump(client, key)


def test_scandump_and_loadchunk_move_a_file(client):
    file = build_file(OLD)
    load(client, "f", file)
    assert dumps.scan(client, "f") == [(1, file)]
    dumps.load(client, "copy", [(1, file)])
    assert dump(client, "copy") == file
    with pytest.raises(ResponseError, match="item exists"):
        dumps.load(client, "copy", [(1, file)])


@pytest.mark.parametrize("protocol", [2, 3])
def test_the_strict_query_never_answers_for_a_key_without_a_filter(server, protocol):
    client = server.connect(protocol)
    client.bf().add("chain", "a")
    client.set("text", "x")
    assert contains(client, "chain", "a", "b") == [1, 0]
    for key, cause in [("missing", "not found"), ("text", "WRONGTYPE")]:
        assert client.bf().exists(key, "a") == 0
        with pytest.raises(ResponseError, match=cause):
            contains(client, key, "a")


def test_a_static_file_answers_and_takes_no_change(client):
    file = build_file(OLD, "--kind=static")
    load(client, "f", file)
    for command in ["BF.ADD", "CF.ADD", "BLOOMWIRE.DEL"]:
        with pytest.raises(ResponseError, match="static"):
            client.execute_command(command, "f", "a")
    client.execute_command("DEBUG", "RELOAD")
    assert all(contains(client, "f", *OLD))
    assert dump(client, "f") == file


def test_a_timed_file_of_the_commands_goes_by_the_servers_clock(client):
    load(client, "f", build_file(OLD, "--kind=window", "--for=1h", "-n600"))
    client.bf().madd("f", *NEW)
    assert all(contains(client, "f", *OLD, *NEW))
