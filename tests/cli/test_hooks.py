"""Tuning an unmodified program through Kokkos's hooks."""

import pytest
from support import *

TOTAL = ["--result-from", r"total (\d+)", "--time-from", r"paused (\S+)"]


@pytest.fixture(autouse=True)
def needs_hooks():
    if not has_hooks():
        pytest.skip("this Kokkos was built without Kokkos_ENABLE_TUNING")


def tune(folder, *command, options=TOTAL, **settings):
    return run("tune", *options, "--out", folder, "--", *command, **settings)


def team_sizes(table):
    return run("run", table, "--", PLAIN, "team_size")


def test_a_gain_is_kept_unverified_and_applied_to_its_kernel_alone(tmp_path):
    # Four launches a run, so the search takes several.
    done = tune(tmp_path, "sh", "-c", f"for i in 1 2 3; do {PLAIN} teams_gain 4; done")
    kernel, program = validate_folder(tmp_path)
    assert (kernel["workload"], kernel["verdict"], kernel["verified"]) == ("teams", "gain", False) and "unverified" in done.stdout
    assert program["workload"] == "sh" and program["verdict"] == "gain" and "verified" not in program
    assert len([line for line in measurements(tmp_path) if line["workload"] == "teams"]) < 60
    applied = team_sizes(tmp_path)
    assert applied.stdout == "teams: 2\nnot tuned: 1\n" and "borne out by sh, and not by plain" in applied.stderr

    before = len(measurements(tmp_path))
    tune(tmp_path, "sh", "-c", f"for i in 1 2 3; do {PLAIN} teams_gain 4; done")
    assert len(measurements(tmp_path)) == before and entries(tmp_path) == [kernel, program]

    def edited(**changes):
        entry = {**kernel, **{name: {**kernel[name], **change} for name, change in changes.items()}}
        (tmp_path / "edited.json").write_text(json.dumps({"format": "teamtune-table", "version": 1, "entries": [entry]}))
        return tmp_path / "edited.json"

    assert team_sizes(edited(facts={"answer": "0.5 0.75"})).stdout.startswith("teams: 1\n")
    foreign = team_sizes(edited(machine={"cpu": "another"}))
    assert foreign.stdout.startswith("teams: 1\n") and "tuned on another" in foreign.stderr
    assert "is not 2 fractions" in run("run", edited(facts={"answer": "0.5 1.5"}), "--", PLAIN, "team_size", status=2).stderr


def test_answers_that_change_the_results_are_not_kept(tmp_path):
    done = tune(tmp_path, PLAIN, "teams_err", 10)
    assert "result 1 is 20, and the default's 10" in done.stderr and "no answer to the hooks is kept" in done.stdout
    assert [entry["best"] for entry in entries(tmp_path)] == [{"answers": "none"}]
    assert team_sizes(tmp_path).stdout.startswith("teams: 1\n")


@pytest.mark.parametrize("mode, crashed", [("teams_lose", 0), ("teams_abort", 1)])
def test_a_kernel_that_loses_or_crashes_keeps_its_own_policy(tmp_path, mode, crashed):
    assert "'teams' keeps its own policy" in tune(tmp_path, PLAIN, mode, 10).stdout
    assert entries(tmp_path) == [] and len(measurements(tmp_path, "crashed")) == crashed


def test_a_pattern_is_tried_before_the_search_and_no_run_hangs(tmp_path):
    assert "matches --result-from" in tune(tmp_path / "typo", PLAIN, "teams_gain", options=["--result-from", "totl"], status=2).stderr
    hangs = '[ -z "$KOKKOS_TUNE_INTERNALS" ] || sleep 600'
    assert "still running after" in tune(tmp_path / "hang", "sh", "-c", hangs, options=["--timeout", 0.2], status=3).stderr


def test_one_of_two_ranks_searches(tmp_path):
    tune(tmp_path, *mpiexec(2), PLAIN, "teams_gain", 10, env={"OMP_PROC_BIND": "false", "OMP_PLACES": None, "OMP_WAIT_POLICY": "passive"})
    assert [(entry["workload"], entry["verdict"]) for entry in validate_folder(tmp_path)] == [("teams", "gain"), ("plain", "gain")]


def test_tiles_that_kokkos_would_miscount_are_left_alone(tmp_path):
    done = tune(tmp_path / "out", "sh", "-c", f"{PLAIN} cells >> {tmp_path}/seen", status=2)
    assert "the hooks cannot tune 'cells'" in done.stderr
    assert set((tmp_path / "seen").read_text().splitlines()) == {"visits 20"}


def test_a_kokkos_without_hooks_is_told_the_option(tmp_path):
    # What such a Kokkos does with a tool.
    start = "import ctypes, os; tool = os.environ.get('KOKKOS_TOOLS_LIBS'); tool and ctypes.CDLL(tool).kokkosp_init_library(0, 0, 0, 0)"
    assert "-DKokkos_ENABLE_TUNING=ON" in refused("tune", "--out", tmp_path / "out", "--", "python3", "-c", start)
    assert not (tmp_path / "out").exists()
