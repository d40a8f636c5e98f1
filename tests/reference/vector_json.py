"""How the golden vectors spell keys and parameters in JSON."""

from dataclasses import asdict

from filters import Filter

Key = bytes | int
Json = dict[str, object]


def spelled(key: Key) -> Json:
    return {"bytes": key.hex()} if isinstance(key, bytes) else {"int": str(key)}


def parameters(filter: Filter) -> Json:
    """Numbers that may pass 2^53 are strings."""
    geometry, hasher = filter.geometry, filter.hasher
    secret = None if hasher.secret is None else hasher.secret.hex()
    return {
        "geometry": asdict(geometry)
        | {"cells": str(geometry.cells), "capacity": str(geometry.capacity)},
        "hasher": asdict(hasher) | {"seed": str(hasher.seed), "secret": secret},
        "metadata": filter.metadata.hex(),
    }
