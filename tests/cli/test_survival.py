import random
import resource
import signal
import time
from collections import Counter

import pytest
from processes import *

ONE_POLICY = axes(team_size="auto")
SLOW = ["sweep", "faulty", "--quick", *ONE_POLICY, *axes(fault="none", pause_us="200,5001:5011")]


def outcomes(folder):
    return {line["config"]["fault"]: (line["status"], line.get("reason", "")) for line in measurements(folder)}


def assert_each_config_measured_once(folder):
    assert Counter((line["config"]["pause_us"], line["status"]) for line in measurements(folder)) == {
        (pause, "ok"): 1 for pause in (200, *range(5001, 5012))
    }
    assert validate_folder(folder)[0]["best"]["pause_us"] == 200


def test_configs_that_crash_or_hang_are_recorded_and_passed(tmp_path):
    run("sweep", "faulty", "--quick", "--timeout", "1s", *ONE_POLICY, "--out", tmp_path, program=TEST_WORKLOADS)
    found = outcomes(tmp_path)
    assert found["segfault"] == found["stray"] == ("crashed", "Segmentation fault")
    assert found["abort"][0] == "crashed" and "the kernel's last words" in found["abort"][1]
    assert found["exit"] == ("crashed", "it called exit()")
    assert found["hang"][0] == "timeout"
    assert validate_folder(tmp_path)[0]["best"]["fault"] == "none"
    assert processes_using(tmp_path) == []


def test_a_problem_that_cannot_be_set_up_does_not_stop_the_rest(tmp_path):
    done = run("sweep", "hopeless", "lambda_sum", "--quick", *axes(fault="throw,segfault"), "--out", tmp_path, program=TEST_WORKLOADS, status=3)
    assert "could not be set up: not for this config" in done.stdout and "could not be set up: Segmentation fault" in done.stdout
    assert [entry["workload"] for entry in entries(tmp_path)] == ["lambda_sum"]


def test_one_rank_of_several_misbehaves(tmp_path):
    run("sweep", "faulty_ring", "--quick", "--timeout", "2s", *axes(variant="blocking"), "--out", tmp_path, program=TEST_WORKLOADS, cwd=tmp_path)
    assert not (tmp_path / "abort-returned").exists()
    found = outcomes(tmp_path)
    assert {fault: status for fault, (status, _) in found.items()} == {
        "none": "ok", "off": "wrong", "skip": "skipped", "throw": "crashed", "segfault": "crashed", "hang": "timeout", "mpi_abort": "crashed",
    }
    assert found["off"][1].startswith("on rank 1") and found["skip"][1] == "the last rank declines"
    assert "not for this config" in found["throw"][1]
    assert processes_using(tmp_path) == []


def test_one_rank_fails_to_set_up(tmp_path):
    done = run("sweep", "faulty_ring", *axes(setup="throw"), "--out", tmp_path, program=TEST_WORKLOADS, status=3)
    assert "could not be set up: not for this config" in done.stdout


@pytest.mark.parametrize("fault, status", [("segfault", "crashed"), ("hang", "timeout"), ("mpi_abort", "crashed")])
def test_under_mpiexec_the_same_command_goes_past_the_culprit(tmp_path, fault, status):
    command = ["sweep", "faulty_ring", "--quick", "--timeout", "1s", *axes(variant="blocking", fault=fault), "--out", tmp_path]
    assert [run_on_ranks(2, *command, program=TEST_WORKLOADS, status=None).returncode == 0 for _ in range(3)] == [False, False, True]
    assert outcomes(tmp_path)[fault][0] == status and entries(tmp_path)


def test_kill_9_at_any_moment_loses_nothing(tmp_path):
    moments = random.Random(1)
    for _ in range(12):
        clock.hold_after(moments.randint(0, 12))
        process = start(*SLOW, "--out", tmp_path)
        time.sleep(moments.uniform(0, 0.09))
        process.kill()
        process.wait()
        wait_until(lambda: processes_using(tmp_path) == [])
    clock.release()
    run(*SLOW, "--out", tmp_path, program=TEST_WORKLOADS)
    assert_each_config_measured_once(tmp_path)


@pytest.mark.parametrize("stop, everyone", [(signal.SIGINT, False), (signal.SIGTERM, False), (signal.SIGTERM, True)])
def test_a_stop_signal_blames_no_config(tmp_path, stop, everyone):
    clock.hold_after(20)
    process = start(*SLOW, "--out", tmp_path)
    wait_until(clock.is_held)
    signal_all(tmp_path, stop) if everyone else process.send_signal(stop)
    assert process.wait(timeout=PATIENCE) == 3 and processes_using(tmp_path) == []
    clock.release()
    run(*SLOW, "--out", tmp_path, program=TEST_WORKLOADS)
    assert_each_config_measured_once(tmp_path)


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_ranks_do_not_outlive_their_supervisor(tmp_path, stop):
    clock.hold_after(0)
    process = start("sweep", "faulty_ring", "--quick", *axes(variant="blocking", fault="hang"), "--out", tmp_path)
    wait_until(clock.is_held)
    process.send_signal(stop)
    process.wait(timeout=PATIENCE)
    wait_until(lambda: processes_using(tmp_path) == [])
    assert "hang" not in outcomes(tmp_path)


def test_a_full_disk_is_an_error_that_can_be_resumed(tmp_path):
    def fill_at(size):
        return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    for size in (100, 3000, 9000):
        assert "cannot write" in run(*SLOW, "--out", tmp_path, program=TEST_WORKLOADS, status=3, preexec_fn=fill_at(size)).stderr
    run(*SLOW, "--out", tmp_path, program=TEST_WORKLOADS)
    assert_each_config_measured_once(tmp_path)
    assert sorted(file.name for file in tmp_path.iterdir() if "report" not in file.name) == ["journal.jsonl", "results.json", "table.json"]


def test_two_runs_cannot_share_a_folder(tmp_path):
    clock.hold_after(0)
    first = start(*SLOW, "--out", tmp_path)
    wait_until(clock.is_held)
    try:
        assert "another teamtune is writing" in refused(*SLOW, "--out", tmp_path, program=TEST_WORKLOADS)
    finally:
        first.terminate()
        first.wait()


def test_a_part_past_the_end_of_its_buffer_is_refused(tmp_path):
    assert "the buffer 'in' lies outside" in run("sweep", "faulty_ring", *axes(setup="past_end"), "--out", tmp_path, program=TEST_WORKLOADS, status=2).stderr
