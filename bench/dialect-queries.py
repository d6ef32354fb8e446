"""Prints, as JSON, the queries that sqlglot's tests read in the given dialects. It runs none of sqlglot's code.

Usage: python3 dialect-queries.py SQLGLOT_CHECKOUT DIALECT...
"""

import ast
import json
import re
import sys
from pathlib import Path

QUERY = re.compile(r"\s*(select|with)\b", re.IGNORECASE)


def inputs(call, own):
    """A test's first argument is in its file's dialect, and each entry of `read=` in that of its key."""
    yield own, call.args[0]
    for keyword in call.keywords:
        if keyword.arg == "read" and isinstance(keyword.value, ast.Dict):
            for key, value in zip(keyword.value.keys, keyword.value.values):
                yield getattr(key, "value", None), value


def queries(checkout, dialects):
    for own in dialects:
        source = Path(checkout, "tests", "dialects", f"test_{own}.py").read_text(encoding="utf-8")
        for call in ast.walk(ast.parse(source)):
            name = getattr(getattr(call, "func", None), "attr", None)
            if name in ("validate_identity", "validate_all") and call.args:
                for dialect, node in inputs(call, own):
                    if dialect in dialects and isinstance(node, ast.Constant) and QUERY.match(str(node.value)):
                        yield dialect, node.value


json.dump(list(dict.fromkeys(queries(sys.argv[1], sys.argv[2:]))), sys.stdout)
