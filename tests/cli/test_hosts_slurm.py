"""A Slurm with a slurmd on each of the two hosts."""

import pytest
from hosts import *
from sites import ONLY_OPTIONS, SITES
from slurm import cluster, is_installed

pytestmark = pytest.mark.skipif(not is_installed(), reason="Slurm's daemons are not installed")


@pytest.fixture(scope="module")
def slurm(network):
    with cluster("pmix" if network.is_open_mpi else "pmi2", network) as running:
        yield running


def in_job(slurm, *lines, **options):
    return slurm.run("salloc", "-N", 2, "-n", 2, "sh", "-ec", "\n".join(words(*line) for line in lines), **options)


@pytest.mark.parametrize("launcher", [["srun"], ["srun", "--export=LD_PRELOAD,SIMULATED_CLOCK,UCX_TLS,OMP_NUM_THREADS,OMP_PROC_BIND"], mpiexec(2)], ids=["srun", "few_variables", "mpiexec"])
def test_an_application_is_profiled_tuned_and_run(slurm, hosts, launcher):
    command = ["--", *launcher, SITES, "sizes", 1000]
    done = in_job(slurm, [TEAMTUNE, "profile", "--out", "profile", *command], [TEAMTUNE, "tune", *ONLY_OPTIONS, "--any-results", "--out", "tuned", *command],
                  ["echo", "now tuned"], [TEAMTUNE, "run", "tuned", *command])
    assert json.loads((hosts.cwd / "profile" / "profile.json").read_text())["ranks"] == 2
    assert done.stdout.split("now tuned")[1].split() == ["1000:0"] * 2


def test_workloads_and_exchanges_know_their_nodes(slurm, hosts):
    in_job(slurm, [TEAMTUNE, "tune", "pingpong", "--quick", *axes(bytes=8, variant="blocking"), "--launcher", "srun --ntasks={ranks}", "--out", "workload"],
           [TEAMTUNE, "tune", "--quick", "--out", "site", "--", "srun", BUILD / "examples" / "halo", 16, 50])
    assert [entry["machine"]["nodes"] for out in ("workload", "site") for entry in validate_folder(hosts.cwd / out)] == [2, 2]


def test_a_nodes_own_files_are_private_and_last_from_step_to_step(slurm, hosts):
    hosts.b.shell("echo old > /tmp/old")
    steps = f"srun sh -c 'echo new >> /tmp/old; echo $0 > /tmp/made' {{form}}; srun -w b -N 1 -n 1 cat /tmp/old > seen; test {{form}} = quick || srun {SPEND} forever; true"
    in_job(slurm, [TEAMTUNE, "sweep", "--quick", *axes(form="quick,stuck"), "--any-results", "--out", "out", "--", "sh", "-ec", steps], ["srun", "--immediate=5", "true"])
    assert {line["config"]["form"]: line["status"] for line in measurements(hosts.cwd / "out")} == {"quick": "ok", "stuck": "timeout"}
    assert (hosts.cwd / "seen").read_text() == "old\nnew\n" and hosts.b.shell("cat /tmp/old /tmp/made") == "old\nquick\n"


def test_a_task_whose_program_is_not_found_from_here_has_the_agent_too(slurm, hosts):
    hosts.b.shell("mkdir -p /tmp/x=y; printf '#!/bin/sh\\necho $1 > /tmp/result\\n' > /tmp/x=y/job; chmod +x /tmp/x=y/job")
    in_job(slurm, [TEAMTUNE, "sweep", "--quick", *axes(word="true,false"), "--out", "out", "--", "srun", "-N1", "-n", 1, "-w", "b", "--chdir", "/tmp/x=y", "--exclusive", "./job", "{word}"])
    assert hosts.b.shell("cat /tmp/result") == "true\n"


def test_a_folder_that_a_task_cannot_see_is_an_error(slurm, hosts):
    done = in_job(slurm, [TEAMTUNE, "tune", "--out", "/tmp/unseen", "--", "srun", SITES, "sizes", 1000], status=2)
    assert "error: host b cannot see /tmp/unseen" in done.stderr
