"""gate and check, with real programs."""

import json
import shlex

import pytest
from support import BUILD, PLAIN, SMALL_GEMV, SPEND, TEAMTUNE, journal, measurements, refused, run, validate_folder

PROGRAM = shlex.quote(str(BUILD / "tests" / "claimed_times"))


def gate(baseline, candidate, *options, status=0):
    done = run("gate", "--baseline", baseline, "--candidate", candidate, "--format", "json", *options, status=status)
    return json.loads(done.stdout)["rows"]


@pytest.mark.parametrize(
    "fate, verdict, status", [("", "same", 0), ("slower", "slower", 1), ("error", "error", 1), ("gone", "missing", 0)]
)
def test_verdicts(fate, verdict, status):
    assert [row["verdict"] for row in gate(PROGRAM, f"FATE={fate} {PROGRAM}", status=status)] == ["same", verdict]


def test_every_program_that_a_command_runs_is_judged():
    rows = gate(f"{PROGRAM}; {PROGRAM}", f"FATE=slower {PROGRAM}; {PROGRAM}", status=1)
    assert [(row["verdict"], row["name"].endswith(" #2")) for row in rows] == [("same", False), ("slower", False), ("same", True), ("same", True)]


def test_only_the_undecided_benchmark_runs_again(tmp_path):
    steady, odd = gate(f"LOG={tmp_path}/log {PROGRAM}", f"FATE=slower {PROGRAM}", "--shared-path", tmp_path / "log", status=1)
    ran = (tmp_path / "log").read_text().splitlines()
    assert ran.count("steady") == steady["launches"][0] == 5
    assert len(ran) - 5 == odd["launches"][0] >= 8


@pytest.mark.parametrize("fate, words", [("crash", "newly fails: Killed"), ("hang", "still running")])
def test_a_candidate_that_dies_or_hangs_fails(fate, words):
    rows = gate(PROGRAM, f"FATE={fate} {PROGRAM}", "--budget", "4s", status=1)
    (failed,) = [row for row in rows if row["fails"]]
    assert words in failed["note"]


def test_a_slow_candidate_that_hangs_in_a_later_launch_fails(tmp_path):
    later = f"{SPEND} 0.5; [ -e {tmp_path}/ran ] && export FATE=hang; touch {tmp_path}/ran; {PROGRAM}"
    rows = gate(f"{SPEND} 0.5; {PROGRAM}", later, "--shared-path", tmp_path / "ran", "--budget", "7s", status=1)
    assert any("still running" in row["note"] for row in rows if row["fails"])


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
    done = run("check", table, "--challengers", "0", "--out", tmp_path / "out")
    assert done.stdout.startswith("holds")
    assert [line["config"] for line in measurements(tmp_path / "out")] == [entry["default"], entry["best"]]


def test_check_finds_a_winner_that_no_longer_runs(table, tmp_path):
    with_winner(table, team_size=4096)
    assert run("check", table, "--out", tmp_path / "out", status=1).stdout.startswith("stale")


def test_the_best_row_of_a_check_is_the_tables_winner(table, tmp_path):
    with_winner(table, team_size=2)
    run("check", table, "--out", tmp_path / "out")
    *_, confirmation = [line for line in journal(tmp_path / "out") if line["kind"] == "confirmation"]
    (winner,) = [one for one in confirmation["finalists"] if one["config"] == json.loads(table.read_text())["entries"][0]["best"]]
    rows = json.loads((tmp_path / "out" / "results.json").read_text())["benchmarks"]
    assert [row["real_time"] / 1e9 for row in rows if "/best/" in row["name"]] == pytest.approx(winner["seconds"])
    validate_folder(tmp_path / "out")


@pytest.mark.parametrize("change", [{"team_size": 4096}, {"form": "removed"}])
def test_a_table_whose_winner_cannot_run_fails_the_gate(table, tmp_path, change):
    (tmp_path / "old.json").write_text(table.read_text())
    with_winner(table, **change)
    commands = [shlex.join([str(TEAMTUNE), "check", str(file), "--quick"]) for file in (tmp_path / "old.json", table)]
    (failed,) = [row for row in gate(*commands, "--budget", "3s", status=1) if row["fails"]]
    assert "/best/" in failed["name"] and "newly fails" in failed["note"]


def test_check_does_not_condemn_what_was_tuned_with_more_threads(table, tmp_path):
    with_winner(table, team_size=64)
    table.write_text(table.read_text().replace('"threads": 2', '"threads": 64'))
    line = run("check", table, "--out", tmp_path / "out").stdout.splitlines()[0]
    assert line.startswith("foreign") and "tuned with threads=64, and checked with 2" in line


def test_check_notices_a_changed_matrix(tmp_path):
    matrix = tmp_path / "a.mtx"
    matrix.write_text("%%MatrixMarket matrix coordinate pattern general\n2 2 1\n1 1\n")
    run("tune", "spmv", "--quick", "--axis", f"matrix={matrix}", "--out", tmp_path / "tuned")
    check = ["check", tmp_path / "tuned", "--quick"]
    assert run(*check, cwd=tmp_path).stdout.startswith("holds")
    matrix.write_text("%%MatrixMarket matrix coordinate pattern general\n2 2 2\n1 1\n2 2\n")
    assert "input has changed" in run(*check, cwd=tmp_path, status=1).stdout


def test_check_keeps_its_table_and_names_what_is_wrong_with_it(table, tmp_path):
    for name in ("tuned", "tuned/table.json"):
        assert "overwritten" in refused("check", tmp_path / name, "--out", tmp_path / "tuned")
    text = table.read_text()
    for old, new, words in [('"gemv"', '"removed"', "this program lacks"), ('"gemv"', "null", "entry 1: workload"), ('"rows": 37', '"rows": 0', "gemv: ")]:
        table.write_text(text.replace(old, new))
        message = refused("check", table, cwd=tmp_path)
        assert str(table) in message and words in message


def test_gate_runs_teamtune(table):
    command = shlex.join([str(TEAMTUNE), "check", str(table), "--quick"])
    rows = gate(command, command, "--budget", "20s")
    assert any(row["name"].endswith("/best/manual_time") and row["launches"][0] >= 5 for row in rows)


def gate_program(baseline, candidate, *options, budget="20s", **settings):
    done = run("gate", "--baseline", baseline, "--candidate", candidate, "--budget", budget, "--format", "json", *options, **settings)
    return {row["name"]: row for row in json.loads(done.stdout)["rows"]}


def test_any_program_is_gated_by_wall_time_or_by_its_own():
    wall = gate_program(f"{SPEND} 0.01", f"{SPEND} 0.1", "--measure", "wall", status=1)["(wall time)"]
    assert wall["verdict"] == "slower" and wall["candidate_seconds"] - wall["baseline_seconds"] == pytest.approx(0.09)
    own = ["--time-from", r"took (\S+)"]
    assert gate_program("echo took 2", f"{SPEND} 0.05; echo took 2 >&2", *own)["(its own time)"]["verdict"] == "same"
    assert gate_program("echo took 2", "echo took 2.2", *own, status=1)["(its own time)"]["ratio"] == pytest.approx(1.1)
    assert gate_program("true", "exit 4", "--measure", "wall", status=1)["(the command itself)"]["fails"]


def test_the_kernel_that_got_slower_is_named():
    rows = gate_program(f"{PLAIN} kernels 5", f"{PLAIN} kernels 15", "--measure", "kernels", "--filter", "slow|quick", budget="8s", status=1)
    assert len(rows) == 2 and [name for name, row in rows.items() if row["fails"]] == ["slow"] and rows["slow"]["ratio"] == pytest.approx(3)


def test_a_kernel_is_followed_to_its_new_line_and_its_launches_are_counted():
    rows = gate_program(f"{PLAIN} edited 0", f"{PLAIN} edited 8", "--measure", "kernels", status=1)
    flux = rows["src/flux.cpp:48"]
    assert flux["fails"] and rows["(all kernels)"]["fails"] and flux["kernel_launches"] == [2, 10]
    assert "launched 5 times as often" in flux["note"] and "was src/flux.cpp:40" in flux["note"]


def test_time_outside_kernels_fails_a_gate_on_kernels():
    rows = gate_program(f"{PLAIN} idle 0", f"{PLAIN} idle 300", "--measure", "kernels", status=1)
    assert rows["(wall time)"]["fails"]


def test_not_knowing_is_not_passing():
    # The budget ends after one round.
    sides = ["--baseline", "echo took 1", "--candidate", f"{SPEND} 1; echo took 2", "--time-from", r"took (\S+)", "--budget", "2s"]
    text = run("gate", *sides, status=3).stdout
    assert "would decide it, with --budget" in text and text.endswith("\nUndecided: 1 inconclusive\n")
    assert "No regression" not in run("gate", *sides, "--allow-undecided").stdout


def test_times_are_compared_in_their_units_and_rates_the_other_way_up():
    assert gate_program("echo took 90 ms", "echo took 0.2 s", "--time-from", r"took (\S+)", status=1)["(its own time)"]["ratio"] == pytest.approx(0.2 / 0.09)
    rate = ["--rate-from", r"rate (\S+)"]
    assert gate_program("echo rate 1.2 GB/s", "echo rate 900 MB/s", *rate, status=1)["(1 / its own rate)"]["ratio"] == pytest.approx(4 / 3)
    assert gate_program(f"{SPEND} 0.05; echo rate 100", "echo rate 200", *rate)["(1 / its own rate)"]["verdict"] == "faster"


@pytest.mark.parametrize("unit", ["", "steps/s"])
def test_a_rate_that_is_given_as_a_time_does_not_pass(unit):
    done = run("gate", "--baseline", f"{SPEND} 0.02; echo rate 200 {unit}", "--candidate", f"{SPEND} 0.1; echo rate 40 {unit}", "--time-from", r"rate (\S+)", status=1)
    assert "--rate-from" in done.stderr


def test_each_launch_reads_the_file_on_stdin_from_its_start(tmp_path):
    (tmp_path / "deck").write_text("took 2\n")
    with (tmp_path / "deck").open() as deck:
        assert gate_program("cat", "cat", "--time-from", r"took (\S+)", stdin=deck)["(its own time)"]["launches"] == [5, 5]


@pytest.mark.parametrize("options, said", [
    (["--time-from", "a", "--rate-from", "b"], "excludes"),
    ([], "--measure wall, --measure kernels or --time-from"),
    (["--measure", "kernels"], "no Kokkos was seen"),
    (["--time-from", "took (.*)"], "no line of its output matches --time-from"),
    (["--measure", "wall", "--metric", "cpu_time"], "only for --measure benchmarks"),
])
def test_a_program_that_gives_no_times_is_refused(options, said):
    assert said in refused("gate", "--baseline", "true", "--candidate", "true", *options)


@pytest.mark.parametrize("command, options", [(PROGRAM, []), (f"{PLAIN} kernels 1", ["--measure", "kernels"])])
def test_a_relative_temporary_folder_outlasts_a_change_of_directory(tmp_path, command, options):
    rows = gate_program(f"cd / && {command}", f"cd / && {command}", *options, budget="3s", env={"TMPDIR": "."}, cwd=tmp_path)
    assert len(rows) >= 2 and list(tmp_path.iterdir()) == []


def test_invalid_json_is_explained_without_advice_that_gate_has_followed(tmp_path):
    (tmp_path / "grouped").write_text('{"benchmarks": [{\n"name": "a",\n"iterations": 1,000,\n"real_time": 1}]}')
    command = f"cp {tmp_path}/grouped $BENCHMARK_OUT; true"
    message = refused("gate", "--baseline", command, "--candidate", command)
    assert 'line 3 ("iterations": 1,000,)' in message and "locale" in message and "--benchmark_out" not in message
