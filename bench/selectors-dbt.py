"""Answers `dbt ls` for bench/selectors.mjs, in one process and with one parse a project."""
import json
import shlex
import sys

from dbt.cli.main import dbtRunner

COMMON = ["--quiet", "--log-level", "none", "--log-level-file", "none", "--no-send-anonymous-usage-stats"]


def listed(runner, arguments):
    result = runner.invoke(["ls", *arguments, "--output", "json", "--output-keys", "unique_id", *COMMON])
    return [json.loads(line)["unique_id"] for line in result.result] if result.success else None


def answer(job):
    where = ["--project-dir", job["dir"], "--profiles-dir", job["dir"]]
    parsed = dbtRunner().invoke(["parse", "--no-partial-parse", *where, *COMMON])
    if not parsed.success:
        return {"refused": str(parsed.exception)}
    runner = dbtRunner(manifest=parsed.result)
    direct = ["--indirect-selection", "empty", "--no-write-json"]
    return {"listed": [listed(runner, [*shlex.split(words), *where, *direct]) for words in job["selections"]]}


with open(sys.argv[1]) as jobs, open(sys.argv[2], "w") as answers:
    json.dump([answer(job) for job in json.load(jobs)], answers)
