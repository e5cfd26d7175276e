"""teamtune::parallel_for and parallel_reduce: under `tune -- COMMAND`, and under the table that it writes."""

import re

import pytest
from sites import *


def another_config(entry):
    if entry["workload"] == "largest":
        return {}
    changes = {"team_size": 2, "chunk_size": 8, "schedule": "dynamic", "tile_0": 4, "tile_1": 4}
    return {axis: value for axis, value in changes.items() if axis in entry["default"]}


@pytest.mark.parametrize("mode, expected", [("in_place", ["range", "team", "mdrange"]), ("reductions", ["largest", "both", "to_a_view", "array"])])
@pytest.mark.any_back_end
def test_one_launch_is_enough_and_results_do_not_change(tmp_path, mode, expected):
    before = plain(mode)
    assert tune(tmp_path, mode).stdout.startswith(before)
    assert [entry["workload"] for entry in validate_folder(tmp_path)] == sorted(expected)
    assert len(measurements(tmp_path, "ok")) > 2 * len(expected) and not measurements(tmp_path, "wrong")
    assert plain(mode, table=tmp_path) == plain(mode, table=with_winners(tmp_path, another_config)) == before
    assert all(label in (tmp_path / "report.html").read_text() for label in expected)


@pytest.mark.any_back_end
def test_tags_traits_and_scratch_are_kept_and_the_own_policy_is_the_fallback(tmp_path):
    before = plain("policies")
    assert tune(tmp_path, "policies", options=["--quick", "--result-from", "x=(.*)"]).stdout.startswith(before) and before.endswith("team=1\n")
    adds, scales = entries(tmp_path)
    assert (adds["problem"]["size"], adds["default"]["schedule"], scales["default"]["team_size"]) == (56, "dynamic", 1)
    assert "Add" in adds["problem"]["tag"] and "Scale" in scales["problem"]["tag"]
    team = min(2, adds["machine"]["threads"])
    assert plain("policies", table=with_winners(tmp_path, another_config)) == before.replace("team=1", f"team={team}")
    for illegal in ({"team_size": 1 << 20}, {"team_size": 2, "scratch": "none"}):
        assert plain("policies", table=with_winners(tmp_path, lambda entry: illegal if "team_size" in entry["best"] else {}), warning="runs as it is written, since") == before


def test_a_league_a_scratch_level_and_an_option_follow_the_config(tmp_path):
    sums, seen = plain("words").splitlines()
    assert seen == "team=1 level=1 idle_steps=20000"
    assert tune(tmp_path, "words", options=["--quick", "--any-results"]).stdout.startswith(f"{sums}\n{seen}\n")
    (entry,) = entries(tmp_path)
    assert entry["problem"] == {"items": 101} and entry["best"]["idle_steps"] == 0
    tuned = with_winners(tmp_path, lambda entry: {"team_size": 2, "scratch": "level0", "idle_steps": 0})
    assert plain("words", table=tuned) == f"{sums}\nteam=2 level=0 idle_steps=0\n"
    assert plain("words", table=with_winners(tmp_path, lambda entry: {"team_size": 2, "idle_steps": 5}), warning="idle_steps=5") == f"{sums}\n{seen}\n"


def test_team_policy_falls_back_on_the_callers_own(tmp_path):
    tune(tmp_path, "words")
    assert plain("own_policy") == "league=7 team=2 level=1\n"

    def under(best):
        return plain("own_policy", table=with_winners(tmp_path, lambda entry: entry.update(workload="own", problem={"rows": 7}) or best))

    assert under({"team_size": 1}) == "league=7 team=1 level=1\n"
    assert under({"team_size": 4096}) == under({"team_size": 1, "scratch": "none"}) == "league=7 team=2 level=1\n"


def test_sums_that_cancel_are_not_wrong_and_the_tolerance_is_shown(tmp_path):
    assert "tolerance 1e-10 of each value" in tune(tmp_path, "atomics").stdout
    assert len(measurements(tmp_path, "ok")) > 2 and not measurements(tmp_path, "wrong")
    assert entries(tmp_path)[0]["facts"]["absolute_tolerance"] == 0


@pytest.mark.parametrize("small, large", [(2**-24, 2**-24), (1e-12, 1e-12), (1, 1e12)])
def test_an_error_in_small_values_passes_neither_as_cancellation_nor_beside_huge_ones(tmp_path, small, large):
    run("sweep", "--quick", *axes(chunk_size="auto", schedule="static"), "--out", tmp_path, "--", SITES, "doubled", small, large, 1)
    assert [(line["config"]["times"], line["status"]) for line in measurements(tmp_path)] == [(1, "ok"), (2, "wrong")]


@pytest.mark.parametrize("small", [2**-24, 1e-12])
def test_equal_small_values_that_are_doubled_could_be_remainders_but_never_win(tmp_path, small):
    said = tune(tmp_path, "doubled", small, small, 0, options=ONLY_OPTIONS).stdout
    assert entries(tmp_path)[0]["best"]["times"] == 1 and "times=2 is left out" in said


def test_a_sum_of_nothing_but_rounding_may_be_taken_in_any_order(tmp_path):
    # The largest chunk leaves every term to one thread.
    run("sweep", "--quick", *axes(chunk_size="auto,1,16,256,4096,65536,131072"), "--out", tmp_path, "--", SITES, "cancelling")
    assert len(measurements(tmp_path, "ok")) > 5 and not measurements(tmp_path, "wrong")


def test_a_kernel_that_does_not_repeat_needs_a_tolerance(tmp_path):
    assert "does not repeat: a value in x moves by" in tune(tmp_path / "none", "erratic", status=3).stdout
    assert "tolerance 0.01 of each" in tune(tmp_path / "word", "erratic", 0.01).stdout
    assert "tolerance 0.001 of each" in tune(tmp_path / "flag", "erratic", 0.01, options=["--quick", "--tolerance", "1e-3"]).stdout
    assert "does not repeat" in tune(tmp_path / "tight", "erratic", 1e-9, status=3).stdout


@pytest.mark.any_back_end
def test_what_a_site_changes_outside_writes_is_found_and_put_back(tmp_path):
    output = tune(tmp_path, "undeclared").stdout
    assert output.startswith(plain("undeclared")) and labels(tmp_path) == ["forgetful", "honest", "overstepping"]
    assert not measurements(tmp_path, "wrong") and "site 'silent': a launch left its outputs as it found them" in output


@pytest.mark.parametrize(
    "fault, status, reason",
    [("wrong", "wrong", "x"), ("throw", "skipped", "not for this config"), ("segfault", "crashed", "Segmentation"), ("abort", "crashed", "last words"),
     ("hang", "timeout", ""), ("leave", "crashed", "exit status 0"), ("kill", "crashed", "Killed"), ("scribble", "crashed", "the View 'other'")],
)
def test_a_bad_config_is_blamed_and_the_application_goes_on(tmp_path, fault, status, reason):
    done = run("sweep", "--quick", "--timeout", 1, *axes(chunk_size="auto", schedule="static"), "--out", tmp_path, "--", SITES, "faulty", fault)
    assert done.stdout.startswith(plain("faulty", fault))
    (bad,) = [line for line in measurements(tmp_path) if line["status"] != "ok"]
    assert (bad["config"]["form"], bad["status"]) == ("bad", status) and reason in bad["reason"]
    assert labels(tmp_path) == ["faulty", "later"] and entries(tmp_path)[0]["best"]["form"] == "good"


def test_a_change_in_one_of_many_small_views_is_seen(tmp_path):
    done = run("sweep", "--quick", *axes(chunk_size="auto", schedule="static"), "--out", tmp_path, "--", SITES, "far_scribble", status=3)
    assert done.stdout.startswith(plain("far_scribble")) and entries(tmp_path) == []
    assert any("changes the View 'other'" in line.get("reason", "") for line in measurements(tmp_path))


def test_two_kernels_with_one_label_get_an_entry_each(tmp_path):
    assert tune(tmp_path, "one_label").stdout.startswith(plain("one_label"))
    assert labels(tmp_path) == ["step"] * 2 and len({entry["problem"]["kernel"] for entry in entries(tmp_path)}) == 2


def test_sizes_that_drift_share_an_entry_and_problems_are_bounded(tmp_path):
    narrow = [*ONLY_OPTIONS, "--any-results"]
    tune(tmp_path, "sizes", 1000, 1020, 0, 800, 1400, 4000, 4100, options=narrow)
    assert [entry["problem"]["size"] for entry in entries(tmp_path)] == [1000, 4000]
    assert plain("sizes", 1020, 0, 77777, table=tmp_path) == "1020:0\n0:300\n77777:0\n" and plain("sizes", 1020) == "1020:300\n"
    assert "more than 8 sizes" in tune(tmp_path, "sizes", *[2**n for n in range(1, 15)], options=narrow).stdout
    assert len(entries(tmp_path)) == 8


def test_users_choose_sites_and_skip_early_launches(tmp_path):
    tune(tmp_path / "late", "late_start", options=["square", "--quick", "--skip", 1])
    assert [(entry["workload"], entry["problem"]) for entry in entries(tmp_path / "late")] == [("square", {"size": 1000})]
    assert "left its outputs as it found them" in tune(tmp_path / "idle", "late_start", options=["idle", "--quick"], status=3).stdout
    assert "after those that --skip passes" in tune(tmp_path / "all", "late_start", options=["--skip", 9], status=3).stdout
    assert "did you mean 'square'" in tune(tmp_path / "typo", "late_start", options=["sqare"], status=2).stderr


def test_a_save_that_does_not_fit_skips_the_site(tmp_path):
    output = tune(tmp_path / "out", "huge", 128, env=described(tmp_path, {"proc/meminfo": f"MemAvailable: {128 << 10} kB"}), status=3).stdout
    assert output.startswith(plain("huge", 1)) and "not tuned: saving what it writes takes" in output


def test_a_full_run_resumes_and_check_judges_its_entries(tmp_path):
    narrow = [*axes(chunk_size="auto", schedule="static"), "--any-results"]
    first = tune(tmp_path / "run", "sizes", 500, options=narrow)
    (entry,) = validate_folder(tmp_path / "run")
    assert entry["best"]["pause"] == 0 and entry["processes"] >= 3 and first.stdout.splitlines().count("500:300") == 1
    before = measurements(tmp_path / "run")
    assert "measuring" not in tune(tmp_path / "run", "sizes", 500, options=narrow).stderr and measurements(tmp_path / "run") == before

    def check(table, out, status):
        return run("check", table, "--out", tmp_path / out, "--challengers", 30, "--any-results", "--", SITES, "sizes", 510, status=status).stdout

    assert re.search(r"^holds +square", check(tmp_path / "run", "good", 0), re.M)
    assert re.search(r"^stale +square", check(with_winners(tmp_path / "run", lambda entry: {}), "stale", 1), re.M)


def test_a_budget_leaves_a_table_and_the_applications_results(tmp_path):
    assert tune(tmp_path, "in_place", options=["--budget", "2s"]).stdout.startswith(plain("in_place"))
    assert labels(tmp_path) == ["mdrange", "range", "team"]


def test_ranks_tune_one_at_a_time_whichever_sites_they_reach(tmp_path):
    log, env = tmp_path / "log", {"OMP_NUM_THREADS": "1", "OMP_PROC_BIND": "false", "OMP_PLACES": None}
    before = run_on_ranks(2, "ranks", os.devnull, program=SITES, env=env).stdout.split()
    output = run("tune", "--quick", "--shared-path", log, "--out", tmp_path / "run", "--", *mpiexec(2), SITES, "ranks", log, env=env).stdout
    assert sorted(output.split()[: len(before)]) == sorted(before)
    problems = sorted((entry["workload"], entry["problem"]["size"] // 100) for entry in entries(tmp_path / "run"))
    assert problems == [("alike", 10), ("apart", 1), ("apart", 8), ("lonely", 10)]
    # Tuning makes the functor hundreds of times, in four blocks. Six more may each fall inside another rank's block: one for
    # each of the five calls, before it takes the lock, and one for the launch that is not tuned.
    lines = log.read_text().splitlines()
    assert len(lines) > 100 and sum(a != b for a, b in zip(lines, lines[1:])) <= 3 + 2 * 6


@pytest.mark.parametrize(
    "arguments, status, message",
    [(["--", "true"], 2, "true reached no site"), (["--", "false"], 3, "false failed outside any config"), (["--", "no-such-program"], 2, "no-such-program"),
     (["--"], 2, "a command must follow"), (["--ranks", 2, "--", "true"], 2, "put the launcher in the command"), (["gemv", "--skip", 1], 2, "is for the sites"),
     (["--tolerance", "2", "--", "true"], 2, "not a share under 1"), (["--quick", "--axis", "paws=1", "--", SITES, "sizes", 9], 2, "did you mean 'pause'")],
)
def test_a_command_that_cannot_be_tuned_gets_a_clear_error(tmp_path, arguments, status, message):
    assert message in run("tune", "--out", tmp_path, *arguments, status=status).stderr


@pytest.mark.any_back_end
def test_the_heat_example_gives_one_total_each_way(tmp_path):
    heat = [BUILD / "examples" / "heat", 24, 10]
    outputs = [run(*heat[1:], program=heat[0]), run("tune", "--quick", "--out", tmp_path, "--", *heat)]
    outputs.append(run(*heat[1:], program=heat[0], env={"TEAMTUNE_TABLE": str(tmp_path), "TEAMTUNE_STRICT": "1"}))
    assert len({done.stdout.split(" after ")[0] for done in outputs}) == 1 and labels(tmp_path) == ["diffuse", "heat", "total"]
    (program,) = json.loads((tmp_path / "table.json").read_text())["programs"]
    assert program["speedup"] == 1
