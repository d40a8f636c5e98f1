"""Pipelined adds and queries on filters and on a set, in one run of each server.

The requests are encoded beforehand and the replies are only counted, so the server is the
bottleneck. The contestants take turns, a slice of the keys each, so that they share any noise.
The arguments name the servers to run.
"""

import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from redis import Redis

from harness.files import build_file, load, reserve
from harness.server import PROGRAMS, Server
from harness.wire import Wire, encode

KEYS = 1_000_000
RATE = 0.01
PIPELINE = 1000
PIPELINES_PER_TURN = 50
ROUNDS = 3
YES, NO = b":1\r\n", b":0\r\n"


@dataclass(frozen=True)
class Contestant:
    name: str
    key: str
    add: str
    query: str
    prepare: Callable[[Redis, str], object]


CONTESTANTS = [
    Contestant("Set", "s", "SADD", "SISMEMBER", lambda client, key: None),
    Contestant(
        "`BF.RESERVE`",
        "r",
        "BF.ADD",
        "BF.EXISTS",
        lambda client, key: client.bf().reserve(key, RATE, KEYS),
    ),
    Contestant(
        "Elastic", "e", "BF.ADD", "BF.EXISTS", lambda client, key: reserve(client, key, RATE)
    ),
    Contestant(
        "Bloomwire file",
        "f",
        "BF.ADD",
        "BF.EXISTS",
        lambda client, key: load(client, key, build_file([], f"-n{KEYS}", f"-p{RATE}")),
    ),
    Contestant("Grown from the default", "g", "BF.ADD", "BF.EXISTS", lambda client, key: None),
]


def pipelines(pattern: str) -> list[list[bytes]]:
    """Each key as the last word of a request, in groups of one pipeline."""
    words = [encode([pattern.format(i)]).removeprefix(b"*1\r\n") for i in range(KEYS)]
    return [words[start : start + PIPELINE] for start in range(0, KEYS, PIPELINE)]


def take_turn(wire: Wire, command: str, key: str, groups: list[list[bytes]]) -> tuple[float, int]:
    """Gives the seconds taken, and the number of replies that were 1."""
    head = b"*3" + encode([command, key]).removeprefix(b"*2")
    requests = [head + head.join(group) for group in groups]
    start = time.perf_counter()
    replies = b"".join([wire.exchange(request, PIPELINE * len(YES)) for request in requests])
    seconds = time.perf_counter() - start
    if replies.count(YES) + replies.count(NO) != PIPELINE * len(groups):
        raise ValueError(f"{command} gave a reply other than 0 or 1")
    return seconds, replies.count(YES)


def measure(program: Path, phases: dict[str, list[list[bytes]]]) -> None:
    speeds: dict[tuple[str, str], list[float]] = defaultdict(list)
    with Server(program) as server, closing(Wire(server.socket)) as wire:
        client = server.client
        for _ in range(ROUNDS):
            client.flushall()
            for each in CONTESTANTS:
                each.prepare(client, each.key)
            seconds: dict[tuple[str, str], float] = defaultdict(float)
            ones: dict[tuple[str, str], int] = defaultdict(int)
            for phase, groups in phases.items():
                for start in range(0, len(groups), PIPELINES_PER_TURN):
                    turn = groups[start : start + PIPELINES_PER_TURN]
                    for each in CONTESTANTS:
                        command = each.add if phase == "add" else each.query
                        taken, count = take_turn(wire, command, each.key, turn)
                        seconds[each.key, phase] += taken
                        ones[each.key, phase] += count
            for entry, taken in seconds.items():
                speeds[entry].append(KEYS / taken)
            if any(ones[each.key, "present"] != KEYS for each in CONTESTANTS):
                raise ValueError("a key that was added was reported absent")

        info = client.info("server")
        name = "valkey" if "valkey_version" in info else "redis"
        memory = {each.key: memory_of(client, each.key) for each in CONTESTANTS}
        baseline = CONTESTANTS[0].key
        for each in CONTESTANTS:
            cells = [f"{name.title()} {info[f'{name}_version']}", each.name]
            for phase in phases:
                ours, theirs = speeds[each.key, phase], speeds[baseline, phase]
                ratio = statistics.median(a / b for a, b in zip(ours, theirs, strict=True))
                cells.append(f"{statistics.median(ours) / 1e6:.2f} M/s ({ratio:.2f})")
            share = memory[each.key] / memory[baseline]
            cells.append(f"{memory[each.key] / 1e6:.2f} MB ({share:.3f})")
            cells.append(f"{ones[each.key, 'absent'] / KEYS:.2%}")
            print(f"| {' | '.join(cells)} |", flush=True)


def memory_of(client: Redis, key: str) -> int:
    """What the server gets back when the key is deleted, allocator's rounding included."""
    client.config_set("lazyfree-lazy-user-del", "no")
    before = int(client.info("memory")["used_memory"])
    client.delete(key)
    return before - int(client.info("memory")["used_memory"])


def main() -> None:
    print(f"{KEYS:,} keys, {PIPELINE} requests a pipeline, the median of {ROUNDS} rounds.")
    print("Ratios to the set are in brackets.\n")
    print("| Server | Value | Add | Query, present | Query, absent | Memory | False positives |")
    print("|---|---|---|---|---|---|---|")
    members = pipelines("user{:07}@example.com")
    phases = {"add": members, "present": members, "absent": pipelines("nope{:07}@example.com")}
    for program in PROGRAMS:
        if program.parents[1].name in sys.argv[1:]:
            measure(program, phases)


if __name__ == "__main__":
    main()
