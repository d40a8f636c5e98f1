"""The commands behave as built-in ones do under the server's other features."""

import pytest
from redis import ResponseError, WatchError

from harness.server import MODULE


def test_watch_notices_changes_and_only_changes(server, client):
    client.bf().add("f", "a")
    with server.connect().pipeline() as watcher:
        watcher.watch("f")
        client.bf().add("f", "a")
        watcher.multi()
        assert watcher.ping().execute() == [True]

        watcher.watch("f")
        client.bf().add("f", "b")
        watcher.multi()
        with pytest.raises(WatchError):
            watcher.ping().execute()


def test_only_changes_count_toward_a_save(client):
    client.bf().add("f", "a")
    client.bf().madd("f", "a", "a")
    client.bf().exists("f", "b")
    assert client.info("persistence")["rdb_changes_since_last_save"] == 1


def test_scripts(client):
    script = (
        "redis.call('BF.ADD', KEYS[1], 'a'); return redis.call('BF.MEXISTS', KEYS[1], 'a', 'b')"
    )
    assert client.eval(script, 1, "f") == [1, 0]
    with pytest.raises(ResponseError, match="Write commands are not allowed"):
        client.eval_ro(script, 1, "f")


def test_a_user_who_may_only_read_a_key_can_query_it(server, client):
    client.bf().add("f", "a")
    client.execute_command("ACL", "SETUSER", "reader", "on", ">reader", "%R~f", "+@all")
    bloom = server.connect(username="reader").bf()
    assert bloom.exists("f", "a") == 1
    for request in [lambda: bloom.add("f", "b"), lambda: bloom.exists("g", "a")]:
        with pytest.raises(ResponseError, match="(?i)no permissions"):
            request()


def test_a_user_who_may_only_write_a_key_can_query_it_but_not_dump_it(server, client):
    client.execute_command("ACL", "SETUSER", "writer", "on", ">writer", "%W~f", "+@all")
    bloom = server.connect(username="writer").bf()
    assert (bloom.add("f", "a"), bloom.exists("f", "a")) == (1, 1)
    for request in [lambda: bloom.scandump("f", 0), lambda: bloom.exists("g", "a")]:
        with pytest.raises(ResponseError, match="(?i)no permissions"):
            request()


def test_acl_categories_where_the_server_has_them_for_modules(client):
    info = client.info()
    version = tuple(map(int, info.get("valkey_version", info["redis_version"]).split(".")))
    read, write = client.acl_cat("read"), client.acl_cat("write")
    assert ("bf.exists" in read and "bf.add" in write) == (version >= (7, 2))
    assert "bf.add" not in read
    if version >= (7, 2):
        fast = {name for name in client.acl_cat("fast") if name[:3] in ("bf.", "cf.")}
        assert fast == {"bf.reserve", "cf.reserve", "bf.info", "cf.info", "bf.card"}
    assert ("bloom" in client.acl_cat()) == (version >= (7, 4))
    if version >= (7, 4):
        assert {"bf.add", "bloomwire.contains"} <= set(client.acl_cat("bloom"))
        assert {name[:3] for name in client.acl_cat("cuckoo")} == {"cf."}


def test_cluster_clients_can_find_the_key(client):
    assert client.command_getkeys("BF.INSERT", "f", "ITEMS", "a") == ["f"]


def test_a_second_load_is_refused_and_harms_nothing(start):
    server = start(enable_module_command="yes")
    server.client.bf().add("f", "a")
    with pytest.raises(ResponseError):
        server.client.module_load(str(MODULE))
    assert "already loaded" in server.log()
    assert server.client.bf().exists("f", "a") == 1
