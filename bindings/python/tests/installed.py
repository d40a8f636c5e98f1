"""Builds and queries a filter with an installed package, in a Python that has nothing else."""

import sys
from importlib import metadata, resources

import bloomwire

assert bloomwire.__file__.startswith(sys.prefix)
assert bloomwire.__version__ == metadata.version("bloomwire")
assert resources.files("bloomwire").joinpath("py.typed").is_file()
assert "==== siphasher v" in resources.files("bloomwire").joinpath("LICENSE-THIRD-PARTY").read_text(
    "utf-8"
)

built = bloomwire.Filter(1000, 1e-6)
built.update(["apple", b"pear", 7])
built.save("fruit.bloom")
loaded = bloomwire.load("fruit.bloom")
assert loaded.contains_batch(["apple", "pear", 7, "plum"]) == [True, True, True, False]

# Python 3.11 counts the references to None and the booleans, and later versions' headers do not.
counted = [sys.getrefcount(constant) for constant in (None, True, False)]
for _ in range(20_000):
    with built.copy() as copy:
        assert copy.add("plum") and not copy.is_overfull()
for constant, before in zip((None, True, False), counted, strict=True):
    assert sys.getrefcount(constant) > before - 1000
    assert sys.version_info >= (3, 12) or sys.getrefcount(constant) < before + 1000
