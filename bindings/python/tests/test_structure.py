import ast
import graphlib
from pathlib import Path
from typing import get_args

import bloomwire
from bloomwire import _native


def test_the_types_list_the_librarys_names():
    assert get_args(bloomwire.Kind) == bloomwire.KNOWN_KINDS
    assert get_args(bloomwire.HashFunction) == tuple(_native.HASHES)
    assert get_args(bloomwire.KeyType) == tuple(_native.KEY_TYPES)
    assert get_args(bloomwire.Ability) == tuple(_native.ABILITIES)
    assert bloomwire.KINDS == ("classic", "blocked", "counting", "scalable", "window")


def test_no_modules_import_each_other():
    def imports(path):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and node.level:
                yield from [node.module] if node.module else [name.name for name in node.names]

    files = Path(bloomwire.__file__).parent.glob("*.py*")
    graph = {path.stem: set(imports(path)) for path in files}
    assert "_filter" in graph["__init__"]
    graphlib.TopologicalSorter(graph).prepare()
