"""Runs dbt for the benchmark: one JSON request a line in, one answer a line out. See warehouse.mjs.

dbt is imported and warmed once, and each run is a fork, so no run sees another's state.
"""

import faulthandler
import gc
import json
import os
import subprocess
import sys
import traceback

import duckdb
import jinja2
from dbt.adapters.duckdb.connections import DuckDBConnectionManager
from dbt.cli.main import dbtRunner

STUCK_SECONDS = 600
OFFLINE = {"autoinstall_known_extensions": False, "threads": 1}


def remember_templates():
    """Most of a small run is Jinja parsing and compiling dbt's own macros, which depends only on their text."""
    for name in ("parse", "compile"):

        def remembered(env, source, *args, original=getattr(jinja2.Environment, name), seen={}, **options):
            if not isinstance(source, str) or any(args) or options:
                return original(env, source, *args, **options)
            key = (type(env), env.undefined.__name__, len(env.filters), source)
            if key not in seen:
                seen[key] = original(env, source, *args)
            return seen[key]

        setattr(jinja2.Environment, name, remembered)


def outcome(results, refusal):
    """`results` are (id, status, message, relation)."""
    errors = [
        {"id": node, "message": str(message)[:500]}
        for node, status, message, _ in results
        # An ephemeral model has no result, so its error shows only as a message on the children that are skipped.
        if status in ("error", "runtime error", "partial success") or (status == "skipped" and message)
    ]
    return {
        "errors": errors + ([{"id": "project", "message": refusal[:500]}] if refusal else []),
        "failedTests": [node for node, status, _, _ in results if status == "fail"],
        "nodes": {relation.replace('"', "").lower(): node for node, _, _, relation in results if relation},
    }


def build(args):
    run = dbtRunner().invoke([*args, "--no-write-json"])
    DuckDBConnectionManager.close_all_connections()
    results = [
        (each.node.unique_id, str(each.status), each.message, getattr(each.node, "relation_name", None))
        for each in getattr(run.result, "results", [])
    ]
    return outcome(results, run.exception and f"{type(run.exception).__name__}: {run.exception}")


def build_cold(dbt, args, target):
    """The executable itself, to check that the short cuts above change nothing."""
    run = subprocess.run([dbt, *args], capture_output=True, text=True)
    path = os.path.join(target, "run_results.json")
    if run.returncode == 2 or not os.path.exists(path):
        return outcome([], f"dbt ended with status {run.returncode}")
    with open(path) as file:
        results = json.load(file)["results"]
    return outcome([(r["unique_id"], r["status"], r["message"], r.get("relation_name")) for r in results], None)


def execute(database, sql):
    with duckdb.connect(database, config=OFFLINE) as connection:
        connection.execute(sql)


def dump(database):
    relations = {}
    with duckdb.connect(database, read_only=True, config=OFFLINE) as connection:
        tables = "select table_catalog, table_schema, table_name from information_schema.tables where table_schema <> 'raw'"
        for parts in connection.execute(tables).fetchall():
            try:
                table = connection.sql("select * from " + ".".join(f'"{part}"' for part in parts))
                columns = [[name, str(kind)] for name, kind in zip(table.columns, table.types)]
                found = {"columns": columns, "rows": table.project("columns(*)::varchar").fetchall()}
            except duckdb.Error:
                # A view whose parent has changed under it.
                found = {"columns": [], "rows": []}
            relations[".".join(parts).lower()] = found
    return relations


ACTIONS = {"build": build, "buildCold": build_cold, "execute": execute, "dump": dump}


def answer(request):
    try:
        return json.dumps({"value": ACTIONS[request["action"]](*request["args"])})
    except Exception:
        return json.dumps({"error": traceback.format_exc()})


def main():
    # Templates can print, so answers get a descriptor of their own.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    remember_templates()
    for line in sys.stdin:
        request = json.loads(line)
        if request["warm"]:
            print(answer(request), file=answers, flush=True)
            gc.collect()
            gc.freeze()
        elif os.fork() == 0:
            faulthandler.dump_traceback_later(STUCK_SECONDS, exit=True)
            gc.disable()
            print(answer(request), file=answers, flush=True)
            os._exit(0)
        elif os.wait()[1] != 0:
            print(json.dumps({"error": "The fork that ran dbt died."}), file=answers, flush=True)


main()
