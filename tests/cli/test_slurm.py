"""Every way in which a job of a real Slurm runs teamtune, and every way in which one is interrupted."""

from collections import Counter

import pytest
from slurm import *

pytestmark = pytest.mark.skipif(not is_installed(), reason="Slurm's daemons are not installed")

TEAM = ["triad", "--quick", *axes(elements="9,10")]
EXCHANGE = ["pingpong", "--quick", *axes(bytes=8, variant="blocking")]
BOTH = ["triad", *EXCHANGE, *axes(elements="9,10")]
SRUN = ["--launcher", "srun --ntasks={ranks}"]


@pytest.fixture(scope="module")
def slurm(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    run("sweep", *TEAM, "--out", folder)
    with cluster("pmix" if "Open MPI" in entries(folder)[0]["machine"]["mpi"] else "pmi2") as running:
        yield running


def worlds(folder):
    return [(entry["workload"], entry["machine"].get("ranks")) for entry in validate_folder(folder)]


ALONE = [("triad", None)] * 2
ON_TWO = [("pingpong", 2)]


def test_a_batch_job_starts_its_ranks_with_mpiexec_or_srun(slurm, tmp_path):
    lines = [words(TEAMTUNE, "tune", *BOTH, "--ranks", 2, *launcher, "--out", out) for out, launcher in {"mpiexec": [], "srun": SRUN}.items()]
    assert slurm.wait(slurm.submit(" && ".join(lines), "-n", 2, cwd=tmp_path)) == ["COMPLETED"], (tmp_path / "job.log").read_text()
    assert worlds(tmp_path / "mpiexec") == worlds(tmp_path / "srun") == ON_TWO + ALONE


def test_the_tasks_of_srun_have_the_runs_private_files(slurm, tmp_path):
    for name in ("count", "errors"):
        (tmp_path / name).write_text("0\n")
    task = 'echo $SLURM_PROCID >> "$0"; echo took 1'
    script = f"mkdir case; cd case; echo '#!/bin/sh\n{task.replace('$0', '../count')}' > task; chmod +x task; srun -J env -n 2 --export=NONE --output=../said.%t ./task; cat ../said.1; sort ../count > seen"
    for out, command in {"direct": ["srun", "-n", 2, "-e", "errors", "sh", "-c", task, "count"], "script": ["sh", "-ec", script]}.items():
        slurm.run("salloc", "-n", 2, TEAMTUNE, "sweep", "--quick", "--time-from", r"took (\S+)", *axes(unused=1), "--out", out, "--", *command, "{unused}", cwd=tmp_path)
    assert (tmp_path / "count").read_text() == (tmp_path / "errors").read_text() == "0\n" and (tmp_path / "case" / "seen").read_text() == "0\n0\n1\n"


def test_a_job_array_splits_the_problems_and_merge_joins_them(slurm, tmp_path):
    script = words(TEAMTUNE, "tune", "triad", "--quick", *axes(elements="1:7")) + " --shard $SLURM_ARRAY_TASK_ID/3 --out runs/$SLURM_ARRAY_TASK_ID"
    assert slurm.wait(slurm.submit(script, "--array", "0-2", cwd=tmp_path)) == ["COMPLETED"] * 3
    run("merge", *tmp_path.glob("runs/*"), "--out", tmp_path / "all")
    assert sorted(entry["problem"]["elements"] for entry in entries(tmp_path / "all")) == list(range(1, 8))


def test_salloc_runs_it_for_several_sizes_of_world(slurm, tmp_path):
    slurm.run("salloc", "-n", 2, TEAMTUNE, "sweep", "allreduce", "--quick", *axes(bytes=8, variant="blocking", algorithm="auto", ranks="1,2"), *SRUN, "--out", tmp_path)
    assert worlds(tmp_path) == [("allreduce", 1), ("allreduce", 2)]


@pytest.mark.parametrize("shell", ["salloc -n 4", "srun -n 4 --pty sh", "srun -n 2 --pty sh"])
def test_a_shell_inside_a_step_is_no_rank_but_what_it_launches_is(slurm, tmp_path, shell):
    two_ranks = {"srun": ["srun", "--overlap", "-n", 2], "wrapped": ["srun", "--overlap", "-n", 2, "sh", "-c", 'timeout 200 "$@"; exit', "sh"], "mpiexec": ["env", "SLURM_OVERLAP=1", *mpiexec(2)]}
    typed = {
        "alone": [TEAMTUNE, "tune", *TEAM],
        "ranks": [TEAMTUNE, "tune", *EXCHANGE, "--ranks", 2],
        "launcher": [TEAMTUNE, "tune", *EXCHANGE, *SRUN],
        **{name: [*launcher, TEAMTUNE, "tune", *EXCHANGE] for name, launcher in two_ranks.items()},
    }
    lines = [words(*command, "--out", out) for out, command in typed.items()]
    for ranks, launcher in {1: [], 2: ["srun", "-n", 2]}.items():
        lines.append(words("env", "-u", "OMP_PLACES", "OMP_NUM_THREADS=1", "OMP_PROC_BIND=false", TEAMTUNE, "profile", "--out", ranks, "--", *launcher, BUILD / "examples" / "halo", 16, 5))
    slurm.type_into(shell.split(), lines, tmp_path)
    assert {out: worlds(tmp_path / out) for out in typed} == {**dict.fromkeys(typed, ON_TWO), "alone": ALONE}
    assert [json.loads((tmp_path / out / "profile.json").read_text())["ranks"] for out in "12"] == [1, 2]


@pytest.mark.parametrize("tasks, options", [(2, []), (2, ["--ranks", 2, *SRUN]), (1, ["--ranks", 2])])
def test_srun_is_the_parent(slurm, tmp_path, tasks, options):
    done = slurm.run("srun", "-n", tasks, TEAMTUNE, "tune", *BOTH, *options, "--out", tmp_path)
    assert worlds(tmp_path) == ON_TWO + ALONE and done.stdout.count("Results are in") == 1


def test_srun_without_the_librarys_mpi_is_named(slurm, tmp_path):
    done = slurm.run("srun", "-n", 2, "--mpi", "none", TEAMTUNE, "tune", *EXCHANGE, "--out", tmp_path, status=2)
    assert done.stderr.count("give srun the --mpi") == 1


def test_a_world_too_large_for_the_job_is_named(slurm, tmp_path):
    done = slurm.run("salloc", "-n", 2, TEAMTUNE, "tune", *EXCHANGE, "--ranks", 4, *SRUN, "--out", tmp_path, status=3)
    assert "error: srun --ntasks=4 failed" in done.stderr


def test_a_rank_that_dies_under_srun_takes_the_others_with_it(slurm, tmp_path):
    faults = axes(variant="blocking", fault="segfault,hang")
    slurm.run("salloc", "-n", 2, TEST_WORKLOADS, "sweep", "faulty_ring", "--quick", "--timeout", "1s", *faults, *SRUN, "--out", tmp_path)
    assert {line["config"]["fault"]: line["status"] for line in measurements(tmp_path)} == {"none": "ok", "segfault": "crashed", "hang": "timeout"}


def test_an_application_is_profiled_and_tuned_under_srun(slurm, tmp_path):
    halo = ["--", "srun", "-n", 2, BUILD / "examples" / "halo", 16, 50]
    lines = [words(TEAMTUNE, "profile", "--out", "profile", *halo), words(TEAMTUNE, "tune", "--quick", "--out", "tuned", *halo), words(TEAMTUNE, "run", "tuned", *halo)]
    slurm.run("salloc", "-n", 2, "sh", "-ec", "\n".join(lines), env=ONE_THREAD, cwd=tmp_path)
    assert json.loads((tmp_path / "profile" / "profile.json").read_text())["mpi"] and worlds(tmp_path / "tuned") == [("ghost_rows", 2)]


PAUSES = range(4000, 4016)
SLOW = [TEST_WORKLOADS, "sweep", "erratic_ranks", "--ranks", 2, "--quick", "--timeout", "1s", *axes(pause_us="4000:4015", fault="none"), "--out", "out"]
JOBS = pytest.mark.parametrize("command", [[*SLOW, *SRUN], ["srun", *SLOW]], ids=["launcher", "parent"])


def submit_and_hold(slurm, command, folder):
    clock.hold_after(40)
    job = slurm.submit(words(*command), "-n", 2, "--requeue", cwd=folder)
    wait_until(clock.is_held)
    return job


def states_of_workers(folder):
    """Of the processes that run teamtune in this folder."""
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if (process / "cwd").readlink() == folder and (process / "exe").readlink() == TEST_WORKLOADS.resolve():
                yield (process / "stat").read_text().rpartition(")")[2].split()[0]


def assert_each_config_measured_once(folder):
    assert Counter((line["config"]["pause_us"], line["status"]) for line in measurements(folder)) == {(pause, "ok"): 1 for pause in PAUSES}
    assert len(validate_folder(folder)) == 1


@JOBS
def test_scancel_blames_no_config_and_the_next_job_resumes(slurm, tmp_path, command):
    job = submit_and_hold(slurm, command, tmp_path)
    slurm.run("scancel", job)
    assert slurm.wait(job) == ["CANCELLED"] and len(measurements(tmp_path / "out")) < len(PAUSES)
    clock.release()
    slurm.run("salloc", "-n", 2, *command, cwd=tmp_path)
    assert_each_config_measured_once(tmp_path / "out")


@JOBS
def test_a_requeued_job_resumes(slurm, tmp_path, command):
    job = submit_and_hold(slurm, command, tmp_path)
    slurm.run("scontrol", "requeue", job)
    wait_until(lambda: slurm.states(job) == ["PENDING"])
    assert len(measurements(tmp_path / "out")) < len(PAUSES)
    clock.release()
    # Slurm refuses to start it in the second of its end, and would wait for two minutes.
    slurm.run("scontrol", "update", f"job={job}", "StartTime=now+2")
    assert slurm.wait(job) == ["COMPLETED"], (tmp_path / "job.log").read_text()
    assert_each_config_measured_once(tmp_path / "out")


@JOBS
def test_a_job_suspended_for_longer_than_the_timeout_blames_no_config(slurm, tmp_path, command):
    job = submit_and_hold(slurm, command, tmp_path)
    slurm.run("scontrol", "suspend", job)
    wait_until(lambda: set(states_of_workers(tmp_path)) == {"T"})
    clock.release(stopped_for=3600)
    slurm.run("scontrol", "resume", job)
    assert slurm.wait(job) == ["COMPLETED"], (tmp_path / "job.log").read_text()
    assert_each_config_measured_once(tmp_path / "out")
    assert "vanished" not in {line["kind"] for line in journal(tmp_path / "out")}
