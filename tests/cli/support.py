"""Runs the built programs and reads what they write."""

import json
import os
import shlex
import subprocess
from pathlib import Path

import jsonschema
from clock import clock

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TEAMTUNE_BUILD", ROOT / "build"))
TEAMTUNE = BUILD / "teamtune"
TEST_WORKLOADS = BUILD / "tests" / "test_workloads"
PLAIN = BUILD / "tests" / "plain"
SPEND = BUILD / "tests" / "spend"
# Real seconds, after which something is taken to hang.
PATIENCE = 300
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OMP_PROC_BIND": "false", "OMP_PLACES": None}
THREADS = {"OMP_NUM_THREADS": "2", "OMP_PROC_BIND": "spread", "OMP_PLACES": "threads", "OMP_WAIT_POLICY": "passive"}
SMALL_GEMV = ["gemv", "--quick", "--axis", "rows=37", "--axis", "cols=53", "--axis", "lanes=1", "--axis", "row_block=1"]


def preloaded(*names, simulates_clock=True, **variables):
    libraries = [str(BUILD / "tests" / f"lib{name}.so") for name in (*names, "yielding", *["simulated_clock"] * simulates_clock)]
    return {"LD_PRELOAD": ":".join(libraries), "ASAN_OPTIONS": "verify_asan_link_order=0", **{key: str(value) for key, value in variables.items()}}


REAL_CLOCK = preloaded(simulates_clock=False)


def described(root, files):
    """The variables that show a program these files in place of the node's own."""
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text + "\n")
    return preloaded("described_node", DESCRIBED_NODE=root)


def environment(changes=None):
    merged = {**os.environ, **THREADS, **preloaded(), **(changes or {})}
    return {name: value for name, value in merged.items() if value is not None}


def run(*arguments, program=TEAMTUNE, status=0, env=None, **options):
    command = [str(part) for part in (program, *arguments)]
    done = subprocess.run(command, capture_output=True, text=True, env=environment(env), timeout=PATIENCE, **options)
    assert status in (done.returncode, None), done.stdout + done.stderr
    return done


def run_with_gains(*arguments, folder, **options):
    """For workloads that are not fed, whose configs all tie. A finalist of each problem is made faster, and the command resumed."""
    run(*arguments, "--out", folder, **options)
    lines = journal(folder)
    for number, line in enumerate(line for line in lines if len(line.get("finalists", [])) > 1):
        winner = line["finalists"][1 + number % (len(line["finalists"]) - 1)]
        winner["seconds"] = [seconds / (2 + number) for seconds in winner["seconds"]]
    write_journal(folder, lines)
    done = run(*arguments, "--out", folder, **options)
    assert all(entry["verdict"] == "gain" for entry in entries(folder))
    return done


def refused(*arguments, **options):
    """The one line that bad input gets."""
    done = run(*arguments, status=2, **options)
    assert done.stdout == ""
    (line,) = done.stderr.splitlines()
    return line


def validator(name):
    schema = json.loads((ROOT / "results" / f"{name}.schema.json").read_text())
    return jsonschema.Draft7Validator(schema)


def journal(folder):
    return [json.loads(line) for line in (folder / "journal.jsonl").read_text().splitlines()]


def latest_times(folder):
    """Each correct config's samples, as any second look has left them."""
    lines = [line for line in journal(folder) if line.get("seconds") and "config" in line]
    return {json.dumps([line[name] for name in ("machine", "workload", "problem", "config")]): line["seconds"] for line in lines}


def write_journal(folder, lines):
    (folder / "journal.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))


def measurements(folder, status=None):
    return [line for line in journal(folder) if "status" in line and status in (None, line["status"])]


def entries(path):
    """Of a table file or a results folder, each with its machine's record."""
    table = json.loads((path / "table.json" if path.is_dir() else path).read_text())
    if table["version"] == 1:
        return table["entries"]
    validator("table").validate(table)
    machines = {machine["id"]: machine for machine in table["machines"]}
    return [{**entry, "machine": machines[entry["machine"]]} for entry in table["entries"]]


def words(*command):
    return shlex.join(str(part) for part in command)


def axes(**values):
    return [part for name, value in values.items() for part in ("--axis", f"{name}={value}")]


def validate_folder(folder):
    check = validator("journal")
    for line in journal(folder):
        check.validate(line)
    validator("results").validate(json.loads((folder / "results.json").read_text()))
    return entries(folder)


def mpiexec(ranks):
    return [os.environ.get("TEAMTUNE_MPIEXEC", "mpiexec"), "-n", str(ranks)]


def run_on_ranks(ranks, *arguments, program=TEAMTUNE, **options):
    launcher, *flags = mpiexec(ranks)
    return run(*flags, program, *arguments, program=launcher, **options)


def compile_pasted(lines, folder):
    """Each piece of a report's C++ in a scope of its own, with the flags of an application."""
    # A walk stands in for a launch of the caller's; test_standalone.py runs those.
    body = "".join(f"{{ [[maybe_unused]] {line}\n}}\n" for block in lines if "functor(" not in block for line in block.splitlines())
    (folder / "pasted.cpp").write_text(f"#include <teamtune/apply_mpi.hpp>\nvoid pasted([[maybe_unused]] MPI_Comm comm) {{\n{body}}}\n")
    (entry,) = [entry for entry in json.loads((BUILD / "compile_commands.json").read_text()) if entry["file"].endswith("/cg.cpp")]
    run("-c", f"{entry['command'].split(' -o ')[0]} -fsyntax-only {folder}/pasted.cpp", program="sh")
