"""gate and check, with real programs."""

import json
import shlex

import pytest
from support import BUILD, SMALL_GEMV, TEAMTUNE, measurements, refused, run

PROGRAM = shlex.quote(str(BUILD / "tests" / "claimed_times"))


def gate(baseline, candidate, *options, status=0):
    done = run("gate", "--baseline", baseline, "--candidate", candidate, "--format", "json", *options, status=status)
    return json.loads(done.stdout)["rows"]


@pytest.mark.parametrize(
    "fate, verdict, status", [("", "same", 0), ("slower", "slower", 1), ("error", "error", 1), ("gone", "missing", 0)]
)
def test_verdicts(fate, verdict, status):
    assert [row["verdict"] for row in gate(PROGRAM, f"FATE={fate} {PROGRAM}", status=status)] == ["same", verdict]


def test_only_the_undecided_benchmark_runs_again(tmp_path):
    steady, odd = gate(f"LOG={tmp_path}/log {PROGRAM}", f"FATE=slower {PROGRAM}", status=1)
    ran = (tmp_path / "log").read_text().splitlines()
    assert ran.count("steady") == steady["launches"][0] == 5
    assert len(ran) - 5 == odd["launches"][0] >= 8


@pytest.mark.parametrize("fate, words", [("crash", "Killed"), ("hang", "still running")])
def test_a_candidate_that_dies_or_hangs_fails(fate, words):
    rows = gate(PROGRAM, f"FATE={fate} {PROGRAM}", "--budget", "4s", status=1)
    (failed,) = [row for row in rows if row["fails"]]
    assert words in failed["note"]


def test_commands_that_cannot_be_gated():
    assert "baseline command failed" in refused("gate", "--baseline", f"FATE=crash {PROGRAM}", "--candidate", PROGRAM)
    assert "did not start" in refused("gate", "--baseline", PROGRAM, "--candidate", "./no-such-program")
    assert "wrote no results" in refused("gate", "--baseline", "true", "--candidate", PROGRAM)


@pytest.fixture
def table(tmp_path):
    run("sweep", *SMALL_GEMV, "--out", tmp_path / "tuned")
    (tmp_path / "table.json").write_text((tmp_path / "tuned" / "table.json").read_text())
    return tmp_path / "table.json"


def with_winner(table, **changes):
    content = json.loads(table.read_text())
    (entry,) = content["entries"]
    entry["best"] = {**entry["default"], **changes}
    table.write_text(json.dumps(content))
    return entry


def test_check_measures_only_the_winner_and_the_default(table, tmp_path):
    entry = with_winner(table, team_size=2)
    done = run("check", table, "--challengers", "0", "--threshold", "100000%", "--out", tmp_path / "out")
    assert done.stdout.startswith("holds")
    assert [line["config"] for line in measurements(tmp_path / "out")] == [entry["default"], entry["best"]]


def test_check_finds_a_winner_that_no_longer_runs(table, tmp_path):
    with_winner(table, team_size=4096)
    assert run("check", table, "--out", tmp_path / "out", status=1).stdout.startswith("stale")


def test_gate_runs_teamtune(table):
    command = shlex.join([str(TEAMTUNE), "check", str(table), "--quick"])
    rows = gate(command, command, "--threshold", "900%", "--budget", "20s")
    assert any(row["name"].endswith("/best/manual_time") and row["launches"][0] >= 5 for row in rows)
