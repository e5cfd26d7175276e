import json
import os
import pty
import subprocess
import sys
from pathlib import Path

import pytest
from support import *


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gemv")
    clock.set_tick(1e-4)
    return folder, run("sweep", *SMALL_GEMV, "--out", folder)


def test_gemv_covers_team_sizes_scratch_and_forms(swept):
    configs = [line["config"] for line in measurements(swept[0], "ok")]
    assert {(c["team_size"], c["scratch"], c["form"]) for c in configs} == {
        (team, scratch, form)
        for team in ("auto", 2)
        for scratch in ("none", "level0", "level1")
        for form in ("team_per_row", "thread_per_row")
    } | {("auto", "none", "prefetch"), (2, "none", "prefetch")}


def test_outputs_follow_their_schemas(swept):
    (entry,) = validate_folder(swept[0])
    assert entry["speedup"] == pytest.approx(entry["default_seconds"] / entry["seconds"])
    assert entry["speedup_interval"][0] <= entry["speedup"] <= entry["speedup_interval"][1]
    assert (entry["machine"]["backend"], entry["machine"]["threads"]) == ("OpenMP", 2)


def test_reference_runs_have_their_journals_and_follow_the_schema():
    runs = [folder for folder in (ROOT / "results").iterdir() if folder.is_dir()]
    assert runs and all(entries(folder) and measurements(folder) for folder in runs)


def test_auto_and_scratch_are_recorded(swept):
    for line in measurements(swept[0], "ok"):
        assert line["facts"]["resolved_team_size"] in (1, 2)
        assert (line["facts"]["scratch_bytes"] >= 8 * 53) == (line["config"]["scratch"] != "none")
    assert max(line["batch"] for line in measurements(swept[0], "ok")) > 1


def test_results_go_to_stdout_and_plain_progress_to_stderr(swept):
    done = swept[1]
    assert all(word in done.stdout for word in ("default", "best", "speed-up", "GB/s", "GFLOP/s", str(swept[0])))
    assert done.stderr.startswith("[1/1]") and "\033" not in done.stderr


def test_progress_rewrites_one_line_on_a_terminal(tmp_path):
    ours, theirs = pty.openpty()
    command = [TEAMTUNE, "sweep", *SMALL_GEMV, "--out", tmp_path]
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=theirs, env=environment(), check=True)
    shown = os.read(ours, 65536)
    assert b"\r\033[K[1/1]" in shown and b"\n" not in shown


def test_google_benchmarks_own_tool_reads_results(swept):
    tool = Path("/usr/share/benchmark/compare.py")
    if not tool.exists():
        pytest.skip("Google Benchmark's tools are not installed")
    results = swept[0] / "results.json"
    assert "gemv/rows:37/cols:53" in run(tool, "benchmarks", results, results, program=sys.executable).stdout


def test_running_again_measures_nothing_and_keeps_the_table(swept):
    folder = swept[0]
    before = measurements(folder), (folder / "table.json").read_bytes()
    assert run("sweep", *SMALL_GEMV, "--out", folder).stdout == swept[1].stdout
    assert (measurements(folder), (folder / "table.json").read_bytes()) == before


def test_illegal_and_ignored_settings_are_skipped_with_a_reason(tmp_path):
    run("sweep", *SMALL_GEMV, *axes(team_size="2,64", vector_length="4,8", form="nested", scratch="none"), "--out", tmp_path)
    nested = [line for line in measurements(tmp_path) if line["config"]["form"] == "nested"]
    assert [(m["config"]["team_size"], m["config"]["vector_length"]) for m in nested if m["status"] == "ok"] == [(2, "auto")]
    reasons = {m["config"]["team_size"]: m["reason"] for m in nested if m["status"] == "skipped"}
    assert "ignores vector length" in reasons[2] and "over the 2 that Kokkos allows" in reasons[64]


def test_spare_tokens_are_not_measured_on_a_cpu(tmp_path):
    run("sweep", "token_pool", "--quick", *axes(token_factor="0.5,1,1.2"), "--out", tmp_path)
    outcome = {(m["config"]["token_factor"], m["status"]) for m in measurements(tmp_path) if m["config"]["team_size"] != 1}
    assert outcome == {(0.5, "skipped"), (1, "ok"), (1.2, "skipped")}
    assert [entry["facts"]["tokens"] for entry in entries(tmp_path)] == [2, 2]


def test_cold_cache_is_recorded_and_never_batched(tmp_path):
    run("sweep", "triad", "--quick", "--cache", "cold", *axes(elements=100, chunk=4096, team_size="auto"), "--out", tmp_path)
    assert entries(tmp_path)[0]["machine"]["cache"] == "cold"
    assert [line["batch"] for line in measurements(tmp_path)] == [1]


def test_benchmark_variables_change_nothing(tmp_path):
    env = {"BENCHMARK_LIST_TESTS": "true", "BENCHMARK_FILTER": "x", "BENCHMARK_REPETITIONS": "9", "BENCHMARK_OUT": str(tmp_path / "x")}
    run("sweep", *SMALL_GEMV, "--out", tmp_path, env=env)
    assert entries(tmp_path) and not (tmp_path / "x").exists()


@pytest.mark.parametrize(
    "env, warning",
    [({"OMP_PROC_BIND": None, "OMP_PLACES": None}, "not bound"), ({"OMP_NUM_THREADS": str(os.cpu_count() + 1)}, "oversubscribed")],
)
def test_a_poor_set_up_gets_a_warning(tmp_path, env, warning):
    done = run("sweep", "triad", "--quick", *axes(elements=9, team_size=1, chunk=4096), "--out", tmp_path, env=env)
    assert warning in done.stderr and warning in entries(tmp_path)[0]["machine"]["warnings"][0]


def test_a_bound_worker_still_has_every_cpu(swept):
    warnings = entries(swept[0])[0]["machine"]["warnings"]
    assert len(os.sched_getaffinity(0)) < 2 or not any("oversubscribed" in warning for warning in warnings)


def test_dry_run_counts_and_writes_nothing(tmp_path):
    assert "16 configs to measure" in run("sweep", *SMALL_GEMV, "--dry-run", cwd=tmp_path).stdout
    assert list(tmp_path.iterdir()) == []


def test_list_names_workloads_and_axes():
    listed = {workload["name"]: workload for workload in json.loads(run("list", "--json").stdout)["workloads"]}
    assert listed["token_pool"]["config_axes"]["token_factor"] == [1, 1.1, 1.2, 1.5, 2]
    assert all(name in run("list").stdout for name in listed)
