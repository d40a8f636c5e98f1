import ast
import graphlib
from pathlib import Path

import bloomwire


def test_no_modules_import_each_other():
    def imports(path):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and node.level:
                yield from [node.module] if node.module else [name.name for name in node.names]

    files = Path(bloomwire.__file__).parent.glob("*.py*")
    graph = {path.stem: set(imports(path)) for path in files}
    assert "_filter" in graph["__init__"]
    graphlib.TopologicalSorter(graph).prepare()
