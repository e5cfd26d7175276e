"""The files that released commits wrote still open whole."""

import csv
import gzip
import html
import re
import shutil

import pytest
from support import *

RELEASED = ROOT / "tests" / "released"
RUNS = [RELEASED / "runs" / "team", RELEASED / "runs" / "mpi"]
each_run = pytest.mark.parametrize("folder", RUNS, ids=["team", "mpi"])


def words(problem):
    return [f"{name}={value}" for name, value in problem.items()]


def validate(folder):
    for line in journal(folder):
        validator("journal").validate(line)
    return in_order(entries(folder))


def in_order(entries):
    return sorted(entries, key=lambda entry: entry["workload"])


def to_four_digits(value):
    if isinstance(value, dict):
        return {name: to_four_digits(item) for name, item in value.items()}
    if isinstance(value, list):
        return [to_four_digits(item) for item in value]
    return pytest.approx(value, rel=1e-3) if isinstance(value, float) else value


def test_an_online_tuner_adds_to_its_table_and_loses_nothing(tmp_path):
    env = {"TEAMTUNE_TABLE": str(tmp_path / "table.json")}
    shutil.copy(RUNS[0] / "table.json", tmp_path)
    assert run("online", 300, program=BUILD / "tests" / "application", env=env).stdout.endswith("runs=300:300\n")
    assert [entry for entry in entries(tmp_path) if entry["workload"] != "count"] == in_order(entries(RUNS[0]))


@each_run
def test_its_journal_gives_the_same_table_and_results(folder, tmp_path):
    run("merge", folder, "--out", tmp_path)
    for now, then in zip(validate_folder(tmp_path), validate(folder), strict=True):
        # Disturbed samples are set aside, which corrects the times that had many.
        kept = then.keys() - ({"seconds", "default_seconds", "speedup", "speedup_interval", "ties", "variants"} if now["busy"] else set())
        as_released = json.loads(json.dumps(now).replace('"undecided"', '"never"'))
        assert {name: as_released[name] for name in kept} == {name: to_four_digits(then[name]) for name in kept}
        assert 0.85 * then["seconds"] < now["seconds"] <= 1.001 * then["seconds"]
    rows = json.loads(gzip.decompress((folder / "results.json.gz").read_bytes()))["benchmarks"]
    assert json.loads((tmp_path / "results.json").read_text())["benchmarks"] == rows
    compared = run("compare", "--baseline", folder / "results.json.gz", "--candidate", tmp_path, "--format", "json")
    assert {row["ratio"] for row in json.loads(compared.stdout)["rows"]} == {1}


@pytest.mark.parametrize("merged", [False, True])
def test_its_journals_give_the_same_report(tmp_path, merged):
    if merged:
        assert "9.11 us    29.3 GB/s" in run("merge", *RUNS, "--out", tmp_path / "merged").stdout
    folders = [tmp_path / "merged"] if merged else RUNS
    run("report", *folders, "--out", tmp_path / "page.html", "--csv", tmp_path / "all.csv", "--specs", tmp_path / "specs")
    pasted = {line for code in re.findall("<code>([^<]*)</code>", (tmp_path / "page.html").read_text()) for line in html.unescape(code).splitlines()}
    assert "held against that of triad" in (tmp_path / "page.html").read_text()
    assert pasted == set((RELEASED / "runs" / "pasted.txt").read_text().splitlines())
    assert {file.name for file in (tmp_path / "specs").iterdir()} == set((RELEASED / "runs" / "charts.txt").read_text().split())
    with (tmp_path / "all.csv").open(newline="") as file:
        assert [row["status"] for row in csv.DictReader(file)] == [line["status"] for folder in RUNS for line in measurements(folder)]


@each_run
def test_lookup_export_and_replay_read_it(folder):
    header = run("export", folder, "--header").stdout
    for entry in entries(folder):
        problem = [entry["workload"], *words(entry["problem"])]
        assert json.loads(run("lookup", folder, *problem, "--any-machine", "--json").stdout) == {"config": entry["best"], "match": "exact", "problem": entry["problem"]}
        assert f'"{entry["workload"]}"' in header
        measured = [line for line in measurements(folder) if (line["workload"], line["problem"]) == (entry["workload"], entry["problem"])]
        exported = json.loads(run("export", folder, "--t4", "--problem", " ".join(problem)).stdout)["results"]
        assert [result["configuration"] for result in exported] == [line["config"] for line in measured]
        assert run("replay", folder, "--problem", " ".join(problem), "--seeds", 1).stdout.startswith(f"{len(measured)} configs")


@each_run
def test_check_measures_each_entry_of_its_table(folder, tmp_path):
    lines = run("check", folder, "--quick", "--out", tmp_path).stdout.splitlines()
    assert [line.split()[0] in ("holds", "foreign") for line in lines[: lines.index("")]] == [True] * len(entries(folder))
    assert [line["incumbent"] for line in journal(tmp_path) if line["kind"] == "problem"] == [e["best"] for e in entries(folder)]


def test_a_new_build_leaves_its_folder_whole(tmp_path):
    shutil.copytree(RUNS[0], tmp_path, dirs_exist_ok=True)
    assert "holds measurements whose" in refused("sweep", *SMALL_GEMV, "--out", tmp_path)
    assert (measurements(tmp_path), entries(tmp_path)) == (measurements(RUNS[0]), entries(RUNS[0]))


@pytest.mark.parametrize("name", ["hooks", "site"])
def test_its_runs_of_applications_open_whole(tmp_path, name):
    folder = RELEASED / "runs" / name
    run("merge", folder, "--out", tmp_path)
    for now, then in zip(validate_folder(tmp_path), validate(folder), strict=True):
        assert {key: now[key] for key in then} == to_four_digits(then)
    run("report", folder, "--out", tmp_path / "page.html", "--csv", tmp_path / "all.csv")
    with (tmp_path / "all.csv").open(newline="") as file:
        assert len(list(csv.DictReader(file))) == len({json.dumps([line["workload"], line["config"]]) for line in measurements(folder)})


def test_run_says_that_entries_for_hooks_need_tuning_again():
    done = run("run", RELEASED / "runs" / "hooks", "--", "env", env={"LD_PRELOAD": None})
    assert "tuning hooks" in done.stderr and "again" in done.stderr and "KOKKOS_T" not in done.stdout and "LD_PRELOAD" not in done.stdout
