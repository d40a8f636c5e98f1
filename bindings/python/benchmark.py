"""Times Bloomwire beside rbloom on a million keys, at a rate of 1% with each one's default hash."""

import platform
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
from rbloom import Bloom

from bloomwire import Filter

KEYS = 1_000_000
RATE = 0.01
ROUNDS = 5

Work = Callable[[Any, Any], object]


def add_each(filter: Any, keys: Any) -> None:
    for key in keys:
        filter.add(key)


def ask_each(filter: Any, keys: Any) -> list[bool]:
    return [key in filter for key in keys]


def update(filter: Any, keys: Any) -> None:
    filter.update(keys)


def ask_batch(filter: Any, keys: Any) -> Any:
    return filter.contains_batch(keys)


def as_list(keys: Any) -> Any:
    """rbloom takes Python objects, and this is the quickest way to them."""
    return keys if isinstance(keys, list) else keys.tolist()


def race(ours: Work, theirs: Work, members: Any, probes: Any) -> list[float]:
    """The best nanoseconds a key of each: adding `members`, or asking for `probes` if given."""
    best = [float("inf")] * 2
    for _ in range(ROUNDS):
        for side, filter in enumerate([Filter(KEYS, RATE), Bloom(KEYS, RATE)]):
            if probes is not None:
                filter.update(as_list(members) if side else members)
            keys = members if probes is None else probes
            start = time.process_time_ns()
            answers: Any = theirs(filter, as_list(keys)) if side else ours(filter, keys)
            best[side] = min(best[side], (time.process_time_ns() - start) / KEYS)
            if probes is not None and not 0.5 <= np.mean(np.asarray(answers)) < 0.5 + RATE:
                sys.exit(f"{filter} gave wrong answers")
    return best


def main() -> None:
    random = np.random.default_rng(1)
    numbers = random.integers(0, 2**63, KEYS * 3 // 2)
    members, probes = numbers[:KEYS], random.permutation(numbers[KEYS // 2 :])

    def texts(numbers: Any) -> list[str]:
        return [f"{number:016x}@example.org" for number in numbers.tolist()]

    forms: list[tuple[str, Callable[[Any], Any], Work, Work]] = [
        ("NumPy int64 array", np.array, update, ask_batch),
        ("Arrow string array", lambda keys: pa.array(texts(keys)), update, ask_batch),
        ("NumPy str array", lambda keys: np.array(texts(keys)), update, ask_batch),
        ("List of int", as_list, update, ask_batch),
        ("List of str", texts, update, ask_batch),
        ("One int a call", as_list, add_each, ask_each),
        ("One str a call", texts, add_each, ask_each),
    ]
    print(f"Python {platform.python_version()} on {platform.machine()}; CPU nanoseconds a key\n")
    print("| Keys | Add | rbloom | Ratio | Query | rbloom | Ratio |\n|---" + "|--:" * 6 + "|")
    for name, make, add, ask in forms:
        added, asked = make(members), make(probes)
        times = race(add, add, added, None), race(ask, ask_each, added, asked)
        cells = (f"{ours:.1f} | {theirs:.1f} | {theirs / ours:.1f}" for ours, theirs in times)
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
