"""The baseline: sqlglot's lineage of every column, on the JSON of `callisto lineage --sql`.

Usage: python sqlglot-lineage.py LINEAGE_JSON [walk|to_node|lineage]
Imports, reading and building the schema are not timed.
"""

import gc
import json
import logging
import sys
import time

import sqlglot
from sqlglot import exp
from sqlglot.dialects import Dialect
from sqlglot.lineage import lineage, to_node
from sqlglot.optimizer.qualify import qualify
from sqlglot.optimizer.scope import Scope, build_scope, find_all_in_scope
from sqlglot.schema import MappingSchema

DIALECT = Dialect.get_or_raise("snowflake")


def schema_of(assets):
    tables = {}
    for asset in assets:
        parts = asset["relation"].split(".")
        if len(parts) == 3 and asset["columns"] and not asset["open"]:
            database, schema, table = parts
            columns = {column["name"]: "unknown" for column in asset["columns"]}
            tables.setdefault(database, {}).setdefault(schema, {})[table] = columns
    return MappingSchema(tables, dialect=DIALECT)


def walk(root):
    """Follows sqlglot's scopes, visiting each column of each scope once."""
    positions, known = {}, {}

    def position(scope, name):
        if id(scope) not in positions:
            positions[id(scope)] = {s.alias_or_name: i for i, s in enumerate(scope.expression.selects)}
        return positions[id(scope)].get(name)

    def sources(scope, index):
        key = (id(scope), index)
        if key in known:
            return known[key]
        found = known[key] = set()
        if scope.union_scopes:
            for branch in scope.union_scopes:
                found |= sources(branch, index)
            return found
        selects = scope.expression.selects
        if index is None or index >= len(selects):
            return found
        select = scope.expression if isinstance(scope.expression, exp.UDTF) else selects[index]
        for node in find_all_in_scope(select, (exp.Column, *exp.UNWRAPPED_QUERIES)):
            if not isinstance(node, exp.Column):
                for inner in scope.subquery_scopes:
                    if inner.expression is node:
                        found |= sources(inner, 0)
            elif isinstance(source := scope.sources.get(node.table), Scope):
                found |= sources(source, position(source, node.name))
            else:
                found.add((source.name if source else None, node.name))
        return found

    return [sources(root, index) for index in range(len(root.expression.selects))]


VARIANTS = {
    "walk": walk,
    "to_node": lambda scope: [
        to_node(index, scope, DIALECT, trim_selects=False) for index in range(len(scope.expression.selects))
    ],
    "lineage": lambda scope: [
        lineage(name, scope.expression, dialect=DIALECT, scope=scope, trim_selects=False, copy=False)
        for name in scope.expression.named_selects
    ],
}


def main(path, variant="walk"):
    with open(path, encoding="utf-8") as file:
        assets = json.load(file)["assets"]
    queries = [asset["sql"] for asset in assets if asset.get("sql")]
    schema = schema_of(assets)
    logging.disable()
    sys.setrecursionlimit(20_000)
    gc.disable()
    columns = failed = 0
    wall, cpu = time.perf_counter(), time.process_time()
    for sql in queries:
        try:
            query = qualify(
                sqlglot.parse_one(sql, dialect=DIALECT),
                dialect=DIALECT,
                schema=schema,
                infer_schema=True,
                allow_partial_qualification=True,
                validate_qualify_columns=False,
                quote_identifiers=False,
                identify=False,
            )
            columns += len(VARIANTS[variant](build_scope(query)))
        except Exception:  # A query that sqlglot rejects costs it only the time until then.
            failed += 1
    times = {"wall": time.perf_counter() - wall, "cpu": time.process_time() - cpu}
    counts = {"queries": len(queries), "failed": failed, "columns": columns}
    print(json.dumps({**times, **counts, "version": sqlglot.__version__}))


main(*sys.argv[1:])
