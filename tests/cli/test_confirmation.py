"""Winners across fresh processes, undecided problems, and the environment."""

import pytest
from support import *

TWO_PAUSES = axes(fault="none", pause_us=200)


def tune(folder, workload, *arguments, **options):
    done = run("tune", workload, *TWO_PAUSES, *arguments, "--out", folder / "out", program=TEST_WORKLOADS, env={"STARTS": str(folder / "starts")}, **options)
    return done.stdout, set((folder / "starts").read_text().split())


def blur(folder):
    """Makes the last confirmation too noisy to tell, as if every other process had seen the opposite."""
    *_, line = [line for line in journal(folder) if line["kind"] == "confirmation"]
    for place, finalist in enumerate(line["finalists"]):
        finalist["facts"]["rounds_by_process"] = " ".join("3" * 8)
        finalist["seconds"] = [1e-3 * (1 + (process + place) % 2) for process in range(8) for _ in range(3)]
    with (folder / "journal.jsonl").open("a") as file:
        file.write(json.dumps(line) + "\n")


@pytest.mark.parametrize("workload, ranks, each", [("erratic", [], 1), ("erratic", ["--ranks", 2], 1), ("erratic_ranks", ["--ranks", 2], 2)])
def test_a_winner_is_confirmed_in_fresh_processes(tmp_path, workload, ranks, each):
    summary, starts = tune(tmp_path, workload, *ranks)
    (entry,) = validate_folder(tmp_path / "out")
    rounds = [int(count) for count in entry["facts"]["rounds_by_process"].split()]
    assert (entry["verdict"], entry["best"]["pause_us"]) == ("gain", 200)
    assert len(starts) == each * len(rounds) and len(rounds) >= entry["processes"] >= 3 and sum(rounds) == entry["rounds"]
    assert f"across {entry['processes']} processes" in summary and f"across {entry['processes']} processes" in (tmp_path / "out" / "report.html").read_text()
    assert tune(tmp_path, workload, *ranks)[1] == starts


def test_quick_stays_in_one_process_and_says_so(tmp_path):
    summary, starts = tune(tmp_path, "erratic", "--quick")
    assert len(starts) == entries(tmp_path / "out")[0]["processes"] == 1
    assert "within one process" in summary and "without --quick" in summary


def test_under_mpiexec_each_command_adds_a_process(tmp_path):
    for scope in ("within one process", "within 2 processes", "across 3 processes"):
        done = run_on_ranks(2, "tune", "erratic_ranks", *TWO_PAUSES, "--out", tmp_path, program=TEST_WORKLOADS)
        assert scope in done.stdout and ("the same command adds another" in done.stdout) == ("within" in scope)


@pytest.mark.parametrize("options", [[], ["--quick"], ["--ranks", 2]])
def test_the_same_command_takes_up_an_undecided_problem(tmp_path, options):
    tune(tmp_path, "erratic", *options)
    blur(tmp_path / "out")
    merged = run("merge", tmp_path / "out", "--out", tmp_path / "blurred")
    (entry,) = validate_folder(tmp_path / "blurred")
    assert (entry["verdict"], entry["best"], entry["contender"]["config"]["pause_us"]) == ("undecided", entry["default"], 200)
    assert "undecided: too noisy to tell" in merged.stdout and "nothing really beats" not in merged.stdout
    assert "too noisy to tell" in (tmp_path / "blurred" / "report.html").read_text()

    assert "this entry is undecided" in run("lookup", tmp_path / "blurred", "erratic").stderr

    before = measurements(tmp_path / "out")
    tune(tmp_path, "erratic", *options)
    assert validate_folder(tmp_path / "out")[0]["verdict"] == "gain" and measurements(tmp_path / "out") == before
    assert run("lookup", tmp_path / "out", "erratic").stderr == ""
    run("merge", tmp_path / "blurred", tmp_path / "out", "--out", tmp_path / "both")
    assert entries(tmp_path / "both") == entries(tmp_path / "out")


def test_a_search_cut_short_is_undecided_and_gets_further_each_time(tmp_path):
    summary, _ = tune(tmp_path, "erratic", "--budget", "1ms")
    (entry,) = validate_folder(tmp_path / "out")
    assert (entry["verdict"], len(measurements(tmp_path / "out"))) == ("undecided", 1) and "contender" not in entry
    for text in (summary, (tmp_path / "out" / "report.html").read_text()):
        assert "nothing has beaten the default so far" in text
    tune(tmp_path, "erratic", "--budget", "1ms")
    assert entries(tmp_path / "out")[0]["best"]["pause_us"] == 200


def test_a_run_stopped_between_processes_goes_on_from_there(tmp_path):
    tune(tmp_path, "erratic")
    lines = (tmp_path / "out" / "journal.jsonl").read_text().splitlines(keepends=True)
    first_pass = next(i for i, line in enumerate(lines) if '"finished"' in line) + 1
    (tmp_path / "out" / "journal.jsonl").write_text("".join(lines[:first_pass]))
    tune(tmp_path, "erratic")
    assert entries(tmp_path / "out")[0]["processes"] >= 3 and [line["kind"] for line in journal(tmp_path / "out")].count("problem") == 1


def test_a_winner_that_is_wrong_in_a_later_process_loses(tmp_path):
    # The launcher leaves tickets from the second worker on.
    (tmp_path / "launcher").write_text(f'#!/bin/sh\ncd {tmp_path}\necho . >>count\n[ $(wc -l <count) = 2 ] && echo 99999 >tickets\nexec {" ".join(mpiexec(2))} "$@"\n')
    arguments = [*axes(fault="none,off", pause_us=200), "--launcher", f"sh {tmp_path}/launcher", "--out", tmp_path / "out"]
    run("sweep", "erratic_ranks", *arguments, program=TEST_WORKLOADS, env={"TICKETS": str(tmp_path / "tickets")})
    (entry,) = validate_folder(tmp_path / "out")
    assert [line["status"] for line in measurements(tmp_path / "out") if line["config"]["fault"] == "off"] == ["ok", "wrong"]
    assert entry["best"] == {"fault": "none", "pause_us": 200} and entry["processes"] >= 3


ALLREDUCE = ["sweep", "allreduce", "--quick", *axes(bytes=8, variant="blocking")]


@pytest.mark.parametrize("name", ["MPIR_CVAR_NEMESIS_POLLS_BEFORE_YIELD", "OMPI_MCA_coll_tuned_priority", "UCX_RNDV_THRESH", "FI_MR_CACHE_MAX_COUNT", "GOMP_SPINCOUNT"])
def test_runs_that_differ_in_their_environment_are_kept_apart(tmp_path, name):
    run(*ALLREDUCE, "--out", tmp_path / "plain")
    assert f"{name}=100" in run(*ALLREDUCE, "--out", tmp_path / "set", env={name: "100"}).stdout
    assert f"{name}=100" in run(*ALLREDUCE, "--out", tmp_path / "plain", env={name: "100"}, status=2).stderr
    assert f"{name}=100" in run(*ALLREDUCE, "--out", tmp_path / "set", status=2).stderr
    assert f"{name}=100" in run("compare", "--baseline", tmp_path / "plain", "--candidate", tmp_path / "set").stderr
    assert "other environment variables" in run("lookup", tmp_path / "set", "allreduce", "bytes=8").stderr
    assert "environment" not in run("lookup", tmp_path / "set", "allreduce", "bytes=8", env={name: "100"}).stderr

    run("merge", tmp_path / "plain", tmp_path / "set", "--out", tmp_path / "all")
    table = json.loads((tmp_path / "all" / "table.json").read_text())
    assert [name in json.dumps(entry["machine"]) for entry in validate_folder(tmp_path / "all")] == [False, True]
    table["entries"][1]["best"] = {"variant": "nonblocking_wait"}
    (tmp_path / "edited.json").write_text(json.dumps(table))
    for env, variant in [({}, "blocking"), ({name: "100"}, "nonblocking_wait")]:
        assert f"variant={variant}" in run("lookup", tmp_path / "edited.json", "allreduce", "bytes=8", env=env).stdout


def test_what_a_launcher_gives_its_ranks_is_recorded_without_its_bookkeeping(tmp_path):
    launcher = " ".join([*mpiexec(2), "env", "UCX_RNDV_THRESH=100", "FI_CXI_COLL_JOB_ID=17"])
    run(*ALLREDUCE, "--launcher", launcher, "--out", tmp_path)
    recorded = entries(tmp_path)[0]["machine"]["mpi_environment"].split()
    assert [variable for variable in recorded if variable.split("=")[0] not in os.environ] == ["UCX_RNDV_THRESH=100"]


def test_check_measures_a_winner_under_a_name_that_a_sweep_skips(tmp_path):
    run("sweep", *SMALL_GEMV, "--out", tmp_path / "out")
    table = json.loads((tmp_path / "out" / "table.json").read_text())
    (entry,) = table["entries"]
    entry["best"] = {**entry["default"], "team_size": 1}
    assert {line["reason"] for line in measurements(tmp_path / "out") if line["config"] == entry["best"]} == {"this is the same launch as team_size=auto"}
    (tmp_path / "edited.json").write_text(json.dumps(table))
    assert run("check", tmp_path / "edited.json", "--challengers", 0, "--out", tmp_path / "check").stdout.startswith("holds")
