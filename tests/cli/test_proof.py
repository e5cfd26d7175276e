"""A winner is checked on many launches, and then in whole runs of its program."""

import random
import re

import pytest
from sites import *

FAULTS = ["tiny", "small", "missing", "nan", "scribble", "abort"]


def forms(folder):
    return {label: entry["best"]["form"] for label, entry in by_label(folder).items()}


def programs(folder):
    return json.loads((folder / "table.json").read_text())["programs"]


@pytest.mark.parametrize("seed", range(12))
def test_no_planted_fault_gets_into_a_table(tmp_path, seed):
    chance = random.Random(seed)
    launches = chance.randint(2, 30)
    command = ["planted", FAULTS[seed % len(FAULTS)], chance.randint(1, launches), launches]
    # Half of the programs print nothing while they are tuned, which leaves it all to the checks of the kernel.
    done = tune(tmp_path, *command, options=ONLY_OPTIONS, env={"QUIET": "1" if seed < len(FAULTS) else None}, status=None)
    assert done.returncode in (0, 3) and forms(tmp_path).get("planted") != 2
    assert run(*command, program=SITES, env={"TEAMTUNE_TABLE": str(tmp_path)}).stdout == plain(*command)


@pytest.mark.parametrize("waiting", [0, 99])
def test_checks_thin_out_in_a_long_run_but_not_for_a_busy_machine(tmp_path, waiting):
    clock.set_waiting(waiting)
    said = tune(tmp_path, "planted", "missing" if waiting else "none", 999, 1000, options=ONLY_OPTIONS, env={"QUIET": "1"}).stderr
    assert ("only some of the later ones" in said, forms(tmp_path)["planted"]) == ((False, 1) if waiting else (True, 2))


def test_a_doubled_seed_is_not_excused_by_what_grows_from_it(tmp_path):
    tune(tmp_path, "planted", "seed", 1, 5, options=ONLY_OPTIONS, env={"QUIET": "1"})
    assert forms(tmp_path)["planted"] != 2


def test_check_finds_a_winner_that_is_wrong_on_a_later_launch_or_in_the_results(tmp_path):
    check = lambda table, *command, **settings: run("check", tmp_path / table, "--quick", "--", SITES, *command, cwd=tmp_path, **settings).stdout
    tune(tmp_path / "t", "planted", "none", 1, 9, options=ONLY_OPTIONS)
    assert re.search("^holds +planted", check("t", "planted", "none", 1, 9), re.M)
    assert re.search("^stale +planted.*on launch 7, ", check("t", "planted", "missing", 7, 9, status=1), re.M)
    tune(tmp_path / "u", "beside", "sound", options=ONLY_OPTIONS)
    assert re.search("^stale +middle.*when the program ran with it, it printed 'count 1'", check("u", "beside", "prints", status=1), re.M)


@pytest.mark.parametrize("command", [["beside", "prints"], ["beside", "slower"], ["planted", "missing", 7, 9], ["lattice", 1]], ids=lambda command: f"{command[0]}-{command[1]}")
def test_check_does_not_ask_for_a_faster_config_that_tune_has_turned_down(tmp_path, command):
    tune(tmp_path / "t", *command, options=ONLY_OPTIONS)
    said = run("check", tmp_path / "t", "--quick", "--", SITES, *command, cwd=tmp_path).stdout
    assert "stale" not in said and re.search("^holds .* as fast; tune leaves the fastest config out: ", said, re.M)


@pytest.mark.parametrize(
    "faulty, mended, site",
    [(["planted", "missing", 7, 9], ["planted", "none", 1, 9], "planted"), (["beside", "prints"], ["beside", "nothing"], "middle")],
    ids=["kernel", "program"])
def test_check_asks_for_a_faster_config_that_has_become_right(tmp_path, faulty, mended, site):
    tune(tmp_path / "t", *faulty, options=ONLY_OPTIONS)
    said = run("check", tmp_path / "t", "--quick", "--", SITES, *mended, cwd=tmp_path, status=1).stdout
    assert re.search(f"^stale +{site}.*form=[12] is [24].00x as fast$", said, re.M)


def test_a_sound_winner_is_kept_and_its_gain_comes_first(tmp_path):
    command = ["planted", "none", 1, 20]
    before = plain(*command)
    said = tune(tmp_path, *command, options=ONLY_OPTIONS).stdout
    assert said.startswith(before) and re.match(r".*sites planted none 1 20: .* -> .*x \(.* to .*\), with the same results\n", said[len(before) :])
    (program,) = programs(tmp_path)
    assert forms(tmp_path) == {"planted": 2} and program["command"].endswith("planted none 1 20")
    assert program["speedup"] == pytest.approx(program["default_seconds"] / program["seconds"], rel=2e-3)
    assert program["speedup_interval"][0] <= program["speedup"] <= program["speedup_interval"][1]
    assert "with the same results" in (tmp_path / "report.html").read_text()

    run("merge", tmp_path, "--out", tmp_path / "merged")
    assert forms(tmp_path / "merged") == {"planted": 2} and programs(tmp_path / "merged") == [program]
    write_journal(tmp_path, [line for line in journal(tmp_path) if line["kind"] != "program"])
    run("merge", tmp_path, "--out", tmp_path / "unproved")
    assert forms(tmp_path / "unproved") == {"planted": 0} and "borne it out yet" in entries(tmp_path / "unproved")[0]["left_out"]["reason"]


@pytest.mark.any_back_end
def test_a_winner_that_is_wrong_later_gives_way_to_the_next(tmp_path):
    tune(tmp_path, "planted", "missing", 7, 9, options=ONLY_OPTIONS)
    wrong = measurements(tmp_path, "wrong")
    assert {line["config"]["form"] for line in wrong} == {2}
    assert forms(tmp_path) == {"planted": 1} and wrong[0]["reason"].startswith("on launch 7, 1 of 20 values in x are wrong")


@pytest.mark.parametrize("number", [[], ["long"]])
def test_sums_that_cancel_are_judged_on_a_later_launch(tmp_path, number):
    tune(tmp_path / "moving", "lattice", 3, *number, options=ONLY_OPTIONS)
    assert forms(tmp_path / "moving") == {"lattice": 1} and not measurements(tmp_path / "moving", "wrong")


def test_equal_remainders_are_no_doubled_term_and_the_first_launch_clears_them(tmp_path):
    tune(tmp_path, "grid", options=ONLY_OPTIONS)
    assert forms(tmp_path) == {"grid": 1} and not measurements(tmp_path, "wrong")


def test_sums_that_always_cancel_need_a_tolerance(tmp_path):
    assert "rounding in a sum that cancels" in tune(tmp_path / "still", "lattice", 1, options=ONLY_OPTIONS).stdout
    tune(tmp_path / "allowed", "lattice", 1, options=[*ONLY_OPTIONS, "--tolerance", "0,1e-12"])
    tune(tmp_path / "bitwise", "lattice", 3, options=[*ONLY_OPTIONS, "--bitwise"])
    assert [forms(tmp_path / name)["lattice"] for name in ("still", "allowed", "bitwise")] == [0, 1, 0]


@pytest.mark.any_back_end
def test_a_solver_keeps_a_winner_that_reorders_its_sums(tmp_path):
    assert "with the same results" in tune(tmp_path, "solver", options=ONLY_OPTIONS).stdout
    assert forms(tmp_path) == {"dot": 1} and plain("solver", table=tmp_path) != plain("solver")


@pytest.mark.parametrize(
    "what, reason",
    [("prints", "it printed 'count 1', where a plain run printed 'count 0'"), ("status", "exit status 1"), ("file", "'cells 11', where a plain run printed 'cells 10'"), ("both", "'cells 11'"), ("slower", "the whole program took")],
)
def test_only_the_entry_at_fault_is_left_out(tmp_path, what, reason):
    said = tune(tmp_path / "t", "beside", what, tmp_path / "cells", options=ONLY_OPTIONS).stdout
    assert forms(tmp_path / "t") == {"before": 1, "middle": 0, "after": 1}
    assert reason in by_label(tmp_path / "t")["middle"]["left_out"]["reason"] and reason in said
    assert what != "file" or ((tmp_path / "cells").read_text() == "cells 10\n" and "with the same files" in said)


def test_many_small_winners_are_blamed_for_a_slow_program_in_groups(tmp_path):
    tune(tmp_path, "crowd", options=ONLY_OPTIONS)
    left_out = {label for label, form in forms(tmp_path).items() if form == 0}
    assert "small 20" in left_out and "large" not in left_out and len(left_out) == 8


def test_a_user_who_expects_a_difference_can_accept_it(tmp_path):
    assert "--result-from" in tune(tmp_path, "beside", "prints", options=ONLY_OPTIONS).stdout
    tune(tmp_path, "beside", "prints", options=ONLY_OPTIONS)
    assert forms(tmp_path)["middle"] == 0
    tune(tmp_path, "beside", "prints", options=[*ONLY_OPTIONS, "--result-from", "x=(.*)"])
    assert forms(tmp_path)["middle"] == 1


def test_an_unlabelled_time_with_few_digits_is_no_result(tmp_path):
    tune(tmp_path, "beside", "clock", options=ONLY_OPTIONS)
    assert forms(tmp_path) == {"before": 1, "middle": 1, "after": 1}


def test_a_program_without_results_says_so(tmp_path):
    assert "only the kernels were checked" in tune(tmp_path, "beside", "silent", options=ONLY_OPTIONS).stdout


def test_a_site_that_changes_other_memory_is_found_and_left_alone(tmp_path):
    said = tune(tmp_path, "beside", "outside", options=ONLY_OPTIONS).stdout
    assert said.startswith(plain("beside", "outside")) and forms(tmp_path) == {"before": 1, "after": 1}
    assert re.search(r"middle.*\n  not tuned: .*where a plain run printed 'count 3'", said)
