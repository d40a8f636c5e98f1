"""The golden vectors of domains, addresses and keys of several parts."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import reduce

from blocklists import Table, readings
from filters import Filter
from hashing import Hasher, RefusalError
from kinds import Geometry
from ribbon import build
from vector_json import Json, Key, parameters, spelled

DEEP = b"a." * 33 + b"example"
DOMAINS = [b"Host.Example.", b"||ads.example^", b"*.wild.example", b"||a.b.c.example^", b"*.zip"]
DOMAINS += [b"@@||ok.ads.example^", b"@@one.ads.example", b"@@*.cdn.ads.example", b"||%s^" % DEEP]
DOMAINS += [b"@@" + b"long-" * 12 + b"1.ads.example", b"\x04Wire\x07example\0"]
NAMES = [b"host.example", b"x.host.example", b"ADS.example.", b"_x.y.ads.example", b"bads.example"]
NAMES += [b"wild.example", b"x.wild.example", b"b.c.example", b"x.a.b.c.example", b"zip", b"x.zip"]
NAMES += [b"ok.ads.example", b"x.ok.ads.example", b"one.ads.example", b"x.one.ads.example"]
NAMES += [b"cdn.ads.example", b"x.cdn.ads.example", b"on.ads.example", b"wire.example"]
NAMES += [b"long-" * 12 + digit + b".ads.example" for digit in (b"1", b"2")]
NAMES += [DEEP, b"x." + DEEP, DEEP[4:], b".", b"\0", b"a." * 126 + b"a", b"a." * 126 + b"ab"]
NAMES += [
    b"\x02EU\x03ads\x07example\0",
    b"\x02ok\x03ads\x07example\0",
    b"\x04x.ok\x03ads\x07example\0",
]
NAMES += [b"", b"..", b"a..b", b".a", b"a b", b"a/b", b"\x05ab\0", b"\x01a\0\x01b\0", b"\0\0"]
NAMES += [b"\x40" + b"a" * 64 + b"\0", b"\x01a\x01\0"]

BLOCKS = [b"192.0.2.77/24", b"198.51.100.7", b"203.0.113.5 - 203.0.113.40", b"2001:DB8::/32"]
BLOCKS += [b"::ffff:10.0.0.0/105", b"172.16.0.0/255.240.0.0", b"fe80::1", b"49.0.0.0/8", b"0::/8"]
BLOCKS += [b"@@192.0.2.128/26", b"@@2001:db8:1::-2001:db8:1::2", b"@@\x01\x02"]
ADDRESSES = [b"192.0.2.0", b"192.0.2.130", b"192.0.2.255", b"192.0.3.0", b"::ffff:c000:201"]
ADDRESSES += [b"203.0.113.%d" % last for last in (4, 5, 16, 40, 41)]
ADDRESSES += [b"198.51.100.7", b"198.51.100.6", b"10.127.0.1", b"10.128.0.1", b"172.31.0.1", b"::1"]
ADDRESSES += [
    b"2001:db8:ffff::",
    b"2001:db9::",
    b"2001:db8:1::2",
    b"2001:db8:1::3",
    b"[fe80::1%eth0]",
]
ADDRESSES += [
    bytes([192, 0, 2, 1]),
    bytes([0] * 10 + [255, 255, 192, 0, 2, 1]),
    b"64.64.1.2",
    b"1::1",
]
ADDRESSES += [bytes.fromhex("20010db8") + b"twelve bytes", b"*!printable 2a21"]
ADDRESSES += [
    b"",
    b"192.0.2",
    b"192.0.2.01",
    b"192.0.2.1%1",
    b"fe80::1%",
    b"www.example.com.",
    b"[]",
]


def answer(loaded: Filter, key: bytes) -> Json:
    try:
        found = Table.from_bytes(loaded.metadata).contains(loaded.hasher, loaded.kind, key)
    except RefusalError as refusal:
        return spelled(key) | {"result": "error", "status": str(refusal)}
    return spelled(key) | {"result": found}


def vector(name: str, geometry: Geometry, hasher: Hasher, own: bytes = b"") -> Json:
    is_domain, table = hasher.key_type == "domain", Table()
    keys, probes = (DOMAINS, NAMES) if is_domain else (BLOCKS, ADDRESSES)
    digests = [digest for key in keys for digest in table.add(hasher, key)]
    operations = [{"op": "insert"} | spelled(key) for key in keys]
    if geometry.kind == "static":
        never = [b"x.good.example", b"ok.ads.example"] if is_domain else [b"8.8.8.8", b"2001:db9::"]
        operations += [{"op": "exclude"} | spelled(key) for key in never]
        entries = [readings(hasher.key_type, key)[0][0] for key in never]
        excluded = [digest for entry in entries for digest in table.tried(hasher, entry)]
        built, payload = build(digests, geometry.rate / table.probes(), excluded)
        filter = Filter(replace(built, rate=geometry.rate), hasher, table.to_bytes() + own, payload)
    else:
        filter = Filter(geometry, hasher, table.to_bytes() + own)
        for digest in digests:
            filter.kind.insert(digest)
    file = filter.to_bytes()
    loaded = Filter.from_bytes(file, hasher.secret)
    assert Table.from_bytes(loaded.metadata) == table, name
    return {
        "name": f"{hasher.key_type}-{name}",
        **parameters(loaded),
        "metadata": own.hex(),
        "operations": operations,
        "probes": [answer(loaded, key) for key in probes],
        "file": file.hex(),
    }


def blocklists() -> Iterator[Json]:
    for key_type in ("domain", "ip"):
        hasher = Hasher(key_type=key_type, verbatim=False)
        yield vector("static", Geometry("static", 1, 1, rate=1e-4), hasher, b"v7")
        secret = replace(hasher, seed=7, secret=bytes(range(16)))
        yield vector("blocked", Geometry("blocked", 1024, 8), secret)
        yield vector("classic", Geometry("classic", 1001, 9), replace(hasher, hash="xxh3"))


def tuples() -> Iterator[Json]:
    plain = Hasher(verbatim=False)
    cases: list[tuple[Hasher, list[Key]]] = [
        (plain, [b"acme"]),
        (plain, [b"acme", 42]),
        (plain, [b"acme", b"42"]),
        (plain, [b"acme4", b"2"]),
        (plain, [b"", b"", b""]),
        (Hasher(seed=7, secret=bytes(range(16)), ignore_case=True), [b"Ada", b"LOVELACE", b"1815"]),
        (Hasher("xxh3", verbatim=False), [b"192.0.2.1", 443]),
        (Hasher("mix64", key_length=8), [1, -1, 2**63]),
    ]
    for index, (hasher, parts) in enumerate(cases):
        secret = None if hasher.secret is None else hasher.secret.hex()
        yield {
            "name": f"tuple-{index}",
            "hasher": asdict(hasher) | {"seed": str(hasher.seed), "secret": secret},
            "parts": list(map(spelled, parts)),
            "digest": str(reduce(hasher.join, map(hasher.digest, parts))),
        }
