"""The golden vectors of the static kind."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from filters import Filter
from hashing import Hasher
from kinds import Geometry
from ribbon import amend, build
from vector_json import Json, Key, parameters, spelled


@dataclass(frozen=True)
class Case:
    name: str
    rate: float
    keys: Sequence[Key] = ()
    never: Sequence[Key] = ()
    key_range: tuple[int, int] = (0, 0)
    never_range: tuple[int, int] = (0, 0)
    hasher: Hasher = field(default_factory=Hasher)
    metadata: bytes = b""
    old: "Case | None" = None
    """The version that this one amends."""


def cases() -> Iterator[Case]:
    few: list[Key] = [b"", b"\0", b"apple", "Größe".encode(), -1, 2**63, b"apple"]
    others: list[Key] = [b"pear", b"Apple", -2, b"pear"]
    yield Case("empty", 0.01)
    yield Case("empty-never", 0.01, never=others)
    yield Case("one-key", 0.25, [b"apple"])
    yield Case("few-keys", 0.01, few, metadata=b"v7")
    yield Case("blocks", 0.01, few, key_range=(0, 400), hasher=Hasher("xxh3", seed=2**63 + 5))
    yield Case("shards", 0.1, key_range=(0, 2500))
    yield Case("mix64", 0.01, key_range=(0, 100), hasher=Hasher("mix64", key_length=8))
    yield Case("one-column", 0.7, key_range=(0, 300))
    yield Case("many-columns", 1e-15, key_range=(0, 150))
    yield Case("most-columns", 1e-18, key_range=(0, 4))
    yield Case("secret", 0.001, few, hasher=Hasher(secret=bytes(range(0xF0, 0x100))))
    yield Case("key-rules", 0.01, few[:4], [b"pear"], hasher=Hasher(ignore_case=True, prefix=4))
    yield Case("exact", 0.01, few, others)
    yield Case("exact-shards", 0.1, key_range=(0, 1100), never_range=(1100, 3000))
    yield Case("exact-universe", 0.25, key_range=(0, 40), never_range=(40, 3000))
    yield Case("exact-only", 0.5, key_range=(0, 200), never_range=(200, 400))


def amended_cases() -> Iterator[Case]:
    def after(old: Case, name: str, keys: tuple[int, int], never: tuple[int, int]) -> Case:
        return Case(name, old.rate, key_range=keys, never_range=never, hasher=old.hasher, old=old)

    exact = Case("", 0.01, key_range=(0, 300), never_range=(300, 1500))
    amended = after(exact, "amended", (0, 460), (460, 1500))
    yield amended
    yield after(amended, "amended-again", (250, 500), (10, 250))
    yield after(exact, "amended-unchanged", (0, 300), (300, 1500))
    plain = Case("", 0.1, key_range=(0, 100), hasher=Hasher("mix64", key_length=8))
    yield after(plain, "amended-plain", (0, 250), (0, 0))
    yield after(plain, "amended-reversed", (0, 0), (0, 100))
    yield after(Case("", 0.25), "amended-empty", (0, 40), (40, 700))


def lists(case: Case) -> tuple[list[int], list[int]]:
    members = [case.hasher.digest(key) for key in (*case.keys, *range(*case.key_range))]
    return members, [case.hasher.digest(key) for key in (*case.never, *range(*case.never_range))]


def built(case: Case) -> tuple[Geometry, bytes]:
    members, never = lists(case)
    return amend(*built(case.old), members, never) if case.old else build(members, case.rate, never)


def file_of(case: Case) -> bytes:
    geometry, payload = built(case)
    return Filter(geometry, case.hasher, case.metadata, payload).to_bytes()


def vector(case: Case, probe: Callable[[Filter, Key], Json]) -> Json:
    (members, never), file = lists(case), file_of(case)
    loaded = Filter.from_bytes(file, case.hasher.secret)
    assert loaded.to_bytes() == file, case.name
    assert all(map(loaded.kind.contains, members)), case.name
    assert not any(map(loaded.kind.contains, never)), case.name
    probes = [*case.keys, *case.never, *range(30, 3400, 210)]
    return {
        "name": case.name,
        **parameters(loaded),
        "keys": list(map(spelled, case.keys)),
        "key_range": case.key_range,
        "never": list(map(spelled, case.never)),
        "never_range": case.never_range,
        "probes": [probe(loaded, key) for key in probes],
        **({"old": file_of(case.old).hex()} if case.old else {}),
        "file": file.hex(),
    }
