"""What stands when two runs disagree."""

import shutil

import pytest
from support import *


def sweep(folder, *arguments, env=None):
    run("sweep", "erratic", "--quick", *arguments, "--out", folder, program=TEST_WORKLOADS, env=env)
    return entries(folder)


def test_merging_a_retuned_run_replaces_its_old_times(tmp_path):
    for _ in range(2):
        shutil.rmtree(tmp_path / "run", ignore_errors=True)
        tuned = sweep(tmp_path / "run", *axes(fault="none", pause_us="200,300"))
        run("merge", tmp_path / "run", "--out", tmp_path / "all")
        assert validate_folder(tmp_path / "all") == tuned
        assert latest_times(tmp_path / "all") == latest_times(tmp_path / "run")
    before = [line for line in journal(tmp_path / "all") if "workload" in line]
    run("merge", tmp_path / "run", "--out", tmp_path / "all")
    assert [line for line in journal(tmp_path / "all") if "workload" in line] == before


def test_a_faster_winner_that_the_new_run_never_tried_stays(tmp_path):
    wide = sweep(tmp_path / "wide", *axes(fault="none", pause_us="200,2000"))
    sweep(tmp_path / "narrow", *axes(fault="none", pause_us=2000))
    for name in ("wide", "narrow"):
        done = run("merge", tmp_path / name, "--out", tmp_path / "all")
    assert entries(tmp_path / "all") == wide and "keeps the winner and the times" in done.stderr and "now stand" not in done.stderr
    run("merge", tmp_path / "narrow", "--out", tmp_path / "all")
    assert entries(tmp_path / "all") == wide


def test_a_retune_holds_even_if_its_search_missed_the_old_winner(tmp_path):
    sweep(tmp_path / "run", *axes(fault="none", pause_us="200,2000"))
    run("merge", tmp_path / "run", "--out", tmp_path / "all")
    lines = [line for line in journal(tmp_path / "run") if line.get("config", {}).get("pause_us") != 200]
    for line in lines:
        if "finalists" in line:
            line["finalists"] = [finalist for finalist in line["finalists"] if finalist["config"]["pause_us"] != 200]
    write_journal(tmp_path / "run", lines)
    assert "now stand" in run("merge", tmp_path / "run", "--out", tmp_path / "all").stderr
    run("merge", tmp_path / "run", "--out", tmp_path / "fresh")
    assert validate_folder(tmp_path / "all") == entries(tmp_path / "fresh") and entries(tmp_path / "all")[0]["best"]["pause_us"] != 200


@pytest.mark.parametrize("order", [("clean", "struck"), ("struck", "clean")])
@pytest.mark.parametrize("victim", [4000, 200], ids=["default", "winner"])
def test_a_failure_that_happened_once_yields_to_a_clean_run(tmp_path, order, victim):
    (clean,) = sweep(tmp_path / "clean", *axes(fault="none", pause_us=200))
    lines = journal(tmp_path / "clean")
    for line in lines:
        if "status" in line and line["config"]["pause_us"] == victim:
            line.update(status="crashed", reason="Killed", seconds=[])
        if "finalists" in line:
            line["finalists"] = [finalist for finalist in line["finalists"] if finalist["config"]["pause_us"] != victim]
    (tmp_path / "struck").mkdir()
    write_journal(tmp_path / "struck", lines)
    run("merge", *(tmp_path / name for name in order), "--out", tmp_path / "all")
    assert entries(tmp_path / "all") == [clean]


@pytest.mark.parametrize("fault, status", [("segfault", "crashed"), ("off", "wrong")])
def test_a_proven_failure_outweighs_a_clean_run(tmp_path, fault, status):
    (tmp_path / "tickets").write_text("0")
    sweep(tmp_path / "clean", *axes(fault=fault), env={"TICKETS": str(tmp_path / "tickets")})
    sweep(tmp_path / "guilty", *axes(fault=fault))
    run("merge", tmp_path / "clean", tmp_path / "guilty", "--out", tmp_path / "all")
    assert measurements(tmp_path / "all")[-1]["status"] == status and entries(tmp_path / "all")[0]["best"]["fault"] == "none"


@pytest.mark.parametrize("order", [("old", "new"), ("new", "old")])
@pytest.mark.parametrize("fate", ["wrong", "untried", "passed"])
def test_a_newer_build_overrules_an_older_builds_winner(tmp_path, order, fate):
    sweep(tmp_path / "old", *axes(fault="none", pause_us="200,2000"))
    lines = [line for line in journal(tmp_path / "old") if line["kind"] != "borrowed"]
    for line in lines:
        if line["kind"] == "machine":
            line["machine"].update(id="new", build="new")
            line["time"] = "2999-01-01T00:00:00Z"
        elif "machine" in line:
            line["machine"] = "new"
        if fate != "passed" and "finalists" in line:
            line["finalists"] = [finalist for finalist in line["finalists"] if finalist["config"]["pause_us"] != 200]
        if fate == "wrong" and "status" in line and line["config"]["pause_us"] == 200:
            line.update(status="wrong", reason="off by one", seconds=[])
    (tmp_path / "new").mkdir()
    write_journal(tmp_path / "new", [line for line in lines if fate != "untried" or line.get("config", {}).get("pause_us") != 200])
    said = run("merge", *(tmp_path / name for name in order), "--out", tmp_path / "all").stderr
    run("merge", tmp_path / "all", "--out", tmp_path / "again")
    for folder in ("all", "again"):
        assert [entry["machine"]["build"] == "new" for entry in validate_folder(tmp_path / folder)] == [False] * (fate == "passed") + [True]
    assert ("older build is left out" in said) == (fate != "passed")


def test_a_winner_that_is_wrong_at_another_size_answers_only_for_its_own(tmp_path):
    sweep(tmp_path / "run", *axes(fault="none", pause_us=200, rows="1,1000"))
    lines = journal(tmp_path / "run")
    for line in lines:
        if line.get("problem", {}).get("rows") != 1000:
            continue
        if "finalists" in line:
            line["finalists"] = [finalist for finalist in line["finalists"] if finalist["config"]["pause_us"] != 200]
        if "status" in line and line["config"]["pause_us"] == 200:
            line.update(status="wrong", reason="off by one", seconds=[])
    write_journal(tmp_path / "run", lines)
    run("merge", tmp_path / "run", "--out", tmp_path / "all")
    assert "rows=1000" in validate_folder(tmp_path / "all")[0]["facts"]["wrong_at"]
    answers = [json.loads(run("lookup", tmp_path / "all", "erratic", f"rows={rows}", "--json").stdout) for rows in (1, 2)]
    assert [answer["config"]["pause_us"] for answer in answers] == [200, 4000]
