"""Valkey moves a whole slot between two servers of a cluster, as commands."""

import pytest

from harness import dumps
from harness.files import reserve
from harness.server import PROGRAMS, free_port, wait_until

ITEMS = [f"item-{i}" for i in range(2000)]


@pytest.mark.parametrize("program", [path for path in PROGRAMS if "valkey" in path.name], ids=str)
def test_a_slot_migrates_with_its_filters(start):
    ports = [{"port": free_port(), "cluster_port": free_port()} for _ in range(2)]
    source, target = (start(bind="127.0.0.1", cluster_enabled="yes", **own).client for own in ports)
    source.execute_command("CLUSTER", "ADDSLOTSRANGE", 0, 16383)
    source.execute_command("CLUSTER", "MEET", "127.0.0.1", *ports[1].values())
    for client in source, target:
        wait_until(lambda c=client: b"state:ok" in c.execute_command("CLUSTER", "INFO"))

    source.bf().insert("{a}bloom", ITEMS, capacity=100_000)
    source.cf().insert("{a}cuckoo", ITEMS)
    reserve(source, "{a}timed", 0.01, 5000, "FOR", "1h")
    source.bf().madd("{a}timed", *ITEMS)
    expected = {key: dumps.scan(source, key) for key in source.keys()}

    owner = target.execute_command("CLUSTER", "MYID")
    source.execute_command("CLUSTER", "MIGRATESLOTS", "SLOTSRANGE", 0, 16383, "NODE", owner)
    wait_until(lambda: b"success" in source.execute_command("CLUSTER", "GETSLOTMIGRATIONS")[0])
    assert {key: dumps.scan(target, key) for key in expected} == expected
