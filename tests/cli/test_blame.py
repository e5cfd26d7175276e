"""Which configs are marked as failed, and what counts as a run that did its work."""

import signal
import subprocess
import sys

import pytest
from processes import *

RANKS = {"erratic": (), "erratic_ranks": ("--ranks", 2)}


def erratic(folder, *arguments, tickets=None, workload="erratic", **options):
    """With tickets, only so many workers meet the fault."""
    env = {}
    arguments += RANKS[workload]
    if tickets is not None:
        env["TICKETS"] = str(folder.with_suffix(".tickets"))
        Path(env["TICKETS"]).write_text(str(tickets))
    return run("sweep", workload, "--quick", "--timeout", "0.3s", *arguments, "--out", folder, program=TEST_WORKLOADS, env=env, **options)


def statuses(folder):
    return {line["config"]["fault"]: line["status"] for line in measurements(folder)}


def deaths(folder):
    return sum(line["kind"] == "vanished" for line in journal(folder))


@pytest.mark.parametrize("workload", ["erratic", "erratic_ranks"])
@pytest.mark.parametrize("fault, forgiven, status", [("segfault", 1, "crashed"), ("terminate", 1, "crashed"), ("hang", 1, "timeout"), ("kill", 3, "crashed")])
def test_a_fault_counts_only_when_it_happens_again(tmp_path, workload, fault, forgiven, status):
    erratic(tmp_path / "innocent", *axes(fault=fault), tickets=forgiven, workload=workload)
    erratic(tmp_path / "guilty", *axes(fault=fault), tickets=forgiven + 1, workload=workload)
    assert (statuses(tmp_path / "innocent")[fault], statuses(tmp_path / "guilty")[fault]) == ("ok", status)
    assert deaths(tmp_path / "innocent") == forgiven and validate_folder(tmp_path / "guilty")


@pytest.mark.parametrize("kills, status", [(7, "ok"), (8, "crashed")])
def test_a_config_that_has_passed_is_forgiven_more_kills(tmp_path, kills, status):
    erratic(tmp_path / "out", *axes(fault="kill"), tickets=0)
    unconfirmed = [line for line in journal(tmp_path / "out") if line["kind"] not in ("confirmation", "finished")]
    write_journal(tmp_path / "out", [*unconfirmed, {"kind": "interrupted"}])
    erratic(tmp_path / "out", *axes(fault="kill"), tickets=kills)
    assert (statuses(tmp_path / "out")["kill"], deaths(tmp_path / "out")) == (status, 7)


def test_a_config_that_exits_with_0_does_not_make_a_job_succeed(tmp_path):
    command = [*mpiexec(1), TEST_WORKLOADS, "sweep", "erratic_ranks", "--quick", *axes(fault="exit"), "--out", tmp_path]
    ends = [subprocess.run([str(part) for part in command], capture_output=True, env=environment(None)).returncode for _ in range(3)]
    assert [status == 0 for status in ends] == [False, False, True] and statuses(tmp_path)["exit"] == "crashed"


def test_a_wrong_result_counts_at_once_and_for_good(tmp_path):
    erratic(tmp_path / "out", *axes(fault="off"), tickets=1)
    erratic(tmp_path / "out", *axes(fault="off"), "--retry-failed", tickets=0)
    assert statuses(tmp_path / "out")["off"] == "wrong"


def test_a_winner_that_crashed_once_is_pointed_out(tmp_path):
    assert "a worker crashed once on the best config" in erratic(tmp_path / "out", *axes(fault="abort"), tickets=1).stdout
    run("merge", tmp_path / "out", "--out", tmp_path / "all")
    assert validate_folder(tmp_path / "all")[0]["facts"]["earlier_crashes"] == 1
    assert "the best config crashed once" in (tmp_path / "all" / "report.html").read_text()


@pytest.mark.parametrize("fault", ["segfault", "kill"])
def test_a_set_up_that_dies_once_is_tried_again(tmp_path, fault):
    erratic(tmp_path / "out", *axes(setup=fault, fault="none"), tickets=1)
    assert deaths(tmp_path / "out") == 1 and entries(tmp_path / "out")


@pytest.mark.parametrize("ranks", [[], ["--ranks", 2]])
def test_failed_configs_can_be_tried_again(tmp_path, ranks):
    arguments = [*axes(fault="abort,hang"), *ranks]
    erratic(tmp_path / "out", *arguments)
    erratic(tmp_path / "out", *arguments, tickets=0)
    assert statuses(tmp_path / "out") == {"none": "ok", "abort": "crashed", "hang": "timeout"}
    erratic(tmp_path / "out", *arguments, "--retry-failed", tickets=0)
    assert set(statuses(tmp_path / "out").values()) == {"ok"}
    assert validate_folder(tmp_path / "out")[0]["best"]["fault"] != "none"


@pytest.mark.parametrize("workload", ["erratic", "erratic_ranks"])
def test_time_spent_stopped_is_not_run_time(tmp_path, workload):
    clock.hold_after(30)
    process = start("sweep", workload, *RANKS[workload], "--quick", "--timeout", "0.5s", *axes(fault="none", pause_us="20001:20010"), "--out", tmp_path)
    wait_until(clock.is_held)
    signal_all(tmp_path, signal.SIGSTOP)
    clock.release(stopped_for=3600)
    signal_all(tmp_path, signal.SIGCONT)
    assert process.wait(timeout=PATIENCE) == 0
    assert deaths(tmp_path) == 0 and {line["status"] for line in measurements(tmp_path)} == {"ok"}


def test_a_signal_from_outside_is_no_crash(tmp_path):
    clock.hold_after(0)
    process = start("sweep", "erratic", "--quick", *axes(fault="none"), "--out", tmp_path)
    for attempt in (1, 2):
        wait_until(lambda: clock.shared.spends == attempt)
        (worker,) = [pid for pid in processes_using(tmp_path) if b"--worker" in Path(f"/proc/{pid}/cmdline").read_bytes()]
        os.kill(int(worker), signal.SIGSEGV)
    wait_until(lambda: clock.shared.spends == 3)
    clock.release()
    assert process.wait(timeout=PATIENCE) == 0
    assert deaths(tmp_path) == 2 and {line["status"] for line in measurements(tmp_path)} == {"ok"}


@pytest.mark.parametrize("workload", ["allreduce", "triad"])
def test_a_launcher_that_does_no_work_is_an_error(tmp_path, workload):
    (tmp_path / "unrelated").write_text('#!/bin/sh\n"$@" &\n"$@" &\nwait\n')
    (tmp_path / "unrelated").chmod(0o755)
    (tmp_path / "careless").write_text(f'#!/bin/sh\n{" ".join(mpiexec(1))} "$@"\nexit 0\n')
    for launcher, status, words in [("echo queued", 3, "the work was not done"), ("sh careless", 3, "the work was not done"), ("./unrelated", 2, "started 2 separate worlds")]:
        done = run("sweep", workload, "--quick", *axes(**{"elements" if workload == "triad" else "bytes": "8,16"}), "--ranks", 2, "--launcher", launcher, "--out", "out", status=status, cwd=tmp_path)
        assert words in done.stderr and done.stdout == "" and not (tmp_path / "out").exists()


def test_ranks_do_not_wait_for_ever_for_mpi_to_start(tmp_path):
    (tmp_path / "half").write_text(f'#!/bin/sh\nexec {" ".join(mpiexec(1))} "$@" : -n 1 tail -f {tmp_path}/half\n')
    done = run("sweep", "allreduce", "--timeout", "0.03s", "--ranks", 2, "--launcher", "sh half", "--out", "out", status=3, cwd=tmp_path)
    assert "MPI did not start" in done.stderr and processes_using(tmp_path) == []


def test_ranks_do_not_outlive_the_users_launcher(tmp_path):
    launcher, *flags = mpiexec(2)
    clock.hold_after(0)
    process = start(*flags, TEST_WORKLOADS, "sweep", "erratic_ranks", *axes(fault="none"), "--out", tmp_path, program=launcher)
    wait_until(clock.is_held)
    rank = next(pid for pid in processes_using(tmp_path) if Path(f"/proc/{pid}/exe").resolve() == TEST_WORKLOADS.resolve())
    os.kill(int(Path(f"/proc/{rank}/stat").read_text().rpartition(")")[2].split()[1]), signal.SIGKILL)
    process.wait()
    wait_until(lambda: processes_using(tmp_path) == [])


def test_an_ignored_sigchld_changes_nothing(tmp_path):
    erratic(tmp_path / "out", *axes(fault="segfault"), preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN))
    assert statuses(tmp_path / "out") == {"none": "ok", "segfault": "crashed"}


def test_a_hung_child_does_not_outlive_a_killed_gate(tmp_path):
    hung = f"trap '' TERM; touch {tmp_path}/started; setsid tail -f {tmp_path}/started & wait; :"
    process = start("gate", "--baseline", hung, "--candidate", hung, "--shared-path", tmp_path / "started", program=TEAMTUNE)
    wait_until(lambda: (tmp_path / "started").exists() and len(processes_using(tmp_path)) >= 4)
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    wait_until(lambda: processes_using(tmp_path) == [])


def test_a_short_fault_campaign():
    done = run(ROOT / "benchmarks" / "fault_campaign.py", TEST_WORKLOADS, "--faults", 30, "--pause", 0.1, "--mpiexec", mpiexec(2)[0], program=sys.executable)
    assert " 0 innocent configs blamed" in done.stdout and "guilty configs caught" in done.stdout
