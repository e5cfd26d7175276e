"""LOW:HIGH:auto, on a workload whose winner changes at 100 rows."""

import pytest
from support import *

RANGE = axes(rows="1:4Ki:auto")
HALVING = [1, 64, 128, 512, 4096]


def tune(folder, *arguments, workload="two_sizes", **options):
    return run("tune", workload, "--quick", *arguments, "--out", folder, program=TEST_WORKLOADS, **options)


def winners(folder):
    return {entry["problem"]["rows"]: entry["best"]["way"] for entry in validate_folder(folder)}


def assert_the_change_is_found(folder):
    found = winners(folder)
    assert found == {rows: "small" if rows < 100 else "large" for rows in found}
    assert sorted(found) == HALVING


def test_sizes_are_added_only_where_the_winner_changes(tmp_path):
    done = tune(tmp_path / "a", *RANGE)
    assert_the_change_is_found(tmp_path / "a")
    assert f"two_sizes fault=none: tuned {len(winners(tmp_path / 'a'))} of 13 sizes" in done.stderr

    run("merge", tmp_path / "a", "--out", tmp_path / "b", program=TEST_WORKLOADS)
    for folder in (tmp_path / "a", tmp_path / "b"):
        before = [line for line in journal(folder) if line.get("kind") in ("borrowed", "measurement")]
        tune(folder, *RANGE)
        assert before == [line for line in journal(folder) if line.get("kind") in ("borrowed", "measurement")]


def test_one_winner_needs_only_the_ends_until_there_is_another(tmp_path):
    assert "tuned 2 of 13 sizes, since no two neighbours" in tune(tmp_path, *RANGE, *axes(way="small")).stderr
    assert winners(tmp_path) == {1: "small", 4096: "small"}
    tune(tmp_path, *RANGE)
    assert_the_change_is_found(tmp_path)


def test_winners_that_several_processes_confirmed_can_be_compared(tmp_path):
    for rows in ("1,4Ki", "1:4Ki:auto"):
        run("tune", "two_sizes", *axes(rows=rows), "--out", tmp_path, program=TEST_WORKLOADS)
    assert_the_change_is_found(tmp_path)


def test_an_end_that_no_doubling_reaches_is_tuned(tmp_path):
    tune(tmp_path, *axes(rows="200:3000:auto"))
    assert winners(tmp_path) == {200: "large", 3000: "large"}


@pytest.mark.parametrize("fault", ["off", "segfault"])
def test_a_neighbours_winner_that_fails_does_not_end_the_range(tmp_path, fault):
    tune(tmp_path, *RANGE, *axes(fault=fault))
    assert_the_change_is_found(tmp_path)
    assert bool(measurements(tmp_path, "wrong")) == (fault == "off")


def test_a_range_on_two_ranks(tmp_path):
    tune(tmp_path, *RANGE, "--ranks", 2, workload="two_sizes_on_ranks", env=ONE_THREAD)
    assert_the_change_is_found(tmp_path)


def test_a_command_that_runs_out_of_time_gets_further_each_time(tmp_path):
    for measured in (2, 4, 5, 6, 7, 8, 9, 10):
        assert "in the time that there was" in tune(tmp_path, *RANGE, "--budget", "1ms").stderr and len(measurements(tmp_path)) == measured
    assert "in the time that there was" not in tune(tmp_path, *RANGE, "--budget", "1ms").stderr
    assert_the_change_is_found(tmp_path)


@pytest.mark.parametrize(
    "workload, axis, cause",
    [
        ("gemv", "rows=8:auto", "two ends and no other values"),
        ("gemv", "rows=4,8:64:auto", "two ends and no other values"),
        ("gemv", "rows=8:64:auto,100", "two ends and no other values"),
        ("gemv", "rows=8:64:x2:auto", "two ends and no other values"),
        ("gemv", "rows=64:8:auto", "not a rising range"),
        ("gemv", "rows=0:8:auto", "axis rows"),
        ("gemv", "layout=left:right:auto", "unknown value 'left:right:auto'"),
        ("stencil3d", "points=7:27:auto", "unknown value '7:27:auto'"),
        ("gemv", "team_size=1:8:auto", "only a size of a workload's problem"),
        ("gemv", "lanes=1:8:auto", "only a size of a workload's problem"),
        ("allreduce", "ranks=2:8:auto", "list them"),
    ],
)
def test_a_bad_range_is_refused(tmp_path, workload, axis, cause):
    assert cause in refused("tune", workload, "--axis", axis, "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()
