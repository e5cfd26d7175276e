"""Runs the application of tests/sites, and edits its tables."""

from support import *

SITES = BUILD / "tests" / "sites"
ONLY_OPTIONS = ["--quick", *axes(chunk_size="auto", schedule="static")]


def tune(folder, *command, options=("--quick",), program=SITES, **settings):
    return run("tune", *options, "--out", folder, "--", program, *command, **settings)


def plain(*command, table=None, warning=None, program=SITES, env=None):
    """Its output. It must print one warning with the given text, or else none."""
    done = run(*command, program=program, env={"TEAMTUNE_TABLE": table and str(table), **(env or {})})
    # Intel's SYCL runtime says this as it compiles a kernel.
    said = [line for line in done.stderr.splitlines() if "loop not vectorized" not in line]
    assert [warning in line for line in said] == [True] if warning else said == [], said
    return done.stdout


def labels(folder):
    return [entry["workload"] for entry in entries(folder)]


def by_label(folder):
    return {entry["workload"]: entry for entry in validate_folder(folder)}


def with_winners(folder, change):
    """A copy of the folder's table, in which `change` edits each winner."""
    table = json.loads((folder / "table.json").read_text())
    for entry in table["entries"]:
        entry["best"] = {**entry["default"], **change(entry)}
    (folder / "edited.json").write_text(json.dumps(table))
    return folder / "edited.json"
