"""Commands whose ranks are on two hosts, started by the library's mpiexec through a remote shell."""

import pytest
from hosts import *
from sites import ONLY_OPTIONS, SITES

HALO = [BUILD / "examples" / "halo", 16, 50]
ERRATIC = ["sweep", "erratic_ranks", "--quick", "--timeout", "1s", "--out", "out"]
SCRIPT = ["sweep", "--quick", "--out", "out"]


def script(hosts, name, *command):
    (hosts.cwd / name).write_text(f'#!/bin/sh\ncd "$(dirname "$0")" && {words(*command)} "$@"\necho over\n')
    (hosts.cwd / name).chmod(0o755)
    return f"./{name}"


def statuses(folder, axis):
    return {line["config"][axis]: line["status"] for line in measurements(folder)}


def test_a_profile_has_every_rank_also_behind_a_script(hosts):
    hosts.run("profile", "--out", "out", "--", script(hosts, "job", *hosts.mpiexec("a,b,b"), *HALO))
    profile = json.loads((hosts.cwd / "out" / "profile.json").read_text())
    assert profile["ranks"] == 3 and profile["mpi"]
    assert profile["kernels"] and not [note for note in profile["notes"] if "of 3 ranks" in note]


def test_an_application_is_tuned_checked_and_run_with_its_table_on_both(hosts):
    job = script(hosts, "job", *hosts.mpiexec("b,a"), SITES, "sizes")
    hosts.run("tune", *ONLY_OPTIONS, "--result-from", "^(1000):", "--out", "tuned", "--", job, 1000)
    assert [entry["best"]["pause"] for entry in validate_folder(hosts.cwd / "tuned")] == [0]
    hosts.run("check", "tuned", "--quick", "--result-from", "^(1000):", "--out", "checked", "--", job, 1000)
    assert hosts.run("run", "tuned", "--", job, 1000).stdout.split() == ["1000:0", "1000:0", "over"]
    assert hosts.run("run", "tuned", "--", "env", "-i", *[f"{name}={value}" for name, value in environment(on_hosts()).items()], job, 1000).stdout.count("1000:0") == 2


def test_hosts_tune_side_by_side_and_each_kernel_once(hosts):
    (hosts.cwd / "met").mkdir()
    command = [*hosts.mpiexec(), SITES, "side_by_side", "met"]
    hosts.run("tune", *ONLY_OPTIONS, "--shared-path", "met", "--out", "out", "--", *command)
    tuners = [file.name.split() for file in (hosts.cwd / "met").iterdir()]
    kernels = ["first", "second", "third", "fourth"]
    assert sorted(label for _, label in tuners if label in kernels) == sorted(kernels)
    assert {rank for rank, label in tuners if label in kernels} == {"0", "1"}
    assert {entry["workload"]: entry["best"]["pause"] for entry in validate_folder(hosts.cwd / "out")} == dict.fromkeys([*kernels, "late"], 0)


@pytest.mark.parametrize("fault, status", [("segfault", "crashed"), ("hang", "timeout")])
def test_only_the_bad_config_of_a_site_is_blamed(hosts, fault, status):
    hosts.run("sweep", *ONLY_OPTIONS, "--timeout", 1, "--out", "out", "--", *hosts.mpiexec(), SITES, "faulty", fault)
    assert [(line["config"]["form"], line["status"]) for line in measurements(hosts.cwd / "out") if line["status"] != "ok"] == [("bad", status)]
    assert sorted(entry["workload"] for entry in validate_folder(hosts.cwd / "out")) == ["faulty", "later"]


def test_a_rank_that_dies_on_the_other_host_ends_the_launch(hosts):
    hosts.run(*ERRATIC, *axes(fault="none,exit"), "--launcher", words(*hosts.mpiexec()), program=TEST_WORKLOADS)
    assert statuses(hosts.cwd / "out", "fault") == {"none": "ok", "exit": "crashed"}
    hosts.run("tune", "--quick", "--out", "quick", "--", *hosts.mpiexec(), *HALO)
    assert "whose sampling is 'quick'" in hosts.run("tune", "--out", "quick", "--", *hosts.mpiexec(), *HALO, status=2).stderr


def test_a_run_that_is_late_once_is_not_blamed(hosts):
    late_once = f"test {{form}} = first || test -e was_late || (touch was_late; {SPEND} forever)"
    hosts.run(*SCRIPT, *axes(form="first,second"), "--shared-path", "was_late", "--", *hosts.mpiexec("b"), "sh", "-c", late_once)
    assert statuses(hosts.cwd / "out", "form") == {"first": "ok", "second": "ok"} and (hosts.cwd / "was_late").exists()


@pytest.mark.parametrize("subject", ["sites", "workloads"])
def test_hosts_with_different_cpus_get_entries_of_their_own(hosts, subject):
    described(hosts.b.path("/tmp/node"), {"proc/cpuinfo": "model name\t: Another CPU"})
    env = on_hosts("described_node", DESCRIBED_NODE="/tmp/node")
    hosts.log_in(env)
    command = {"sites": [*ONLY_OPTIONS, "--any-results", "--", *hosts.mpiexec(), SITES, "sizes", 100, 1000],
               "workloads": ["triad", "--quick", *axes(elements="9,10"), "--launcher", words(*hosts.mpiexec())]}[subject]
    for _ in range(2):
        hosts.run("tune", "--out", "out", *command, env=env)
        assert sorted(entry["machine"]["cpu"] == "Another CPU" for entry in validate_folder(hosts.cwd / "out")) == [False, False, True, True]


def test_a_tuned_variable_reaches_every_rank(hosts):
    command = ["env", "STEP={step}", *hosts.mpiexec(), "sh", "-c", f'echo "$(hostname) $STEP" >> log; {SPEND} "${{STEP:?}}"']
    hosts.run(*SCRIPT, *axes(step="0.2,0.1"), "--shared-path", "log", "--", *command)
    assert set((hosts.cwd / "log").read_text().splitlines()) == {"a 0.2", "a 0.1", "b 0.2", "b 0.1"}
    (hosts.cwd / "log").unlink()
    hosts.run("run", "out", "--", *command)
    assert sorted((hosts.cwd / "log").read_text().splitlines()) == ["a 0.1", "b 0.1"]


@pytest.mark.parametrize("measure", ["benchmarks", "kernels"])
def test_a_gate_hears_from_the_other_host(hosts, measure):
    if measure == "kernels":
        baseline, candidate = (words(*hosts.mpiexec("b"), BUILD / "examples" / "halo", 16, steps) for steps in (5, 50))
    else:
        baseline, candidate = (words(*hosts.mpiexec(), "env", "REPORTER=1", "HABIT=silent_file", f"SLOWER={factor}", BUILD / "tests" / "ranked_suite") for factor in (1, 10))
    done = hosts.run("gate", "--measure", measure, "--baseline", baseline, "--candidate", candidate, "--format", "json", status=1)
    assert {"relax", "exchange/iterations:1/manual_time"} & {row["name"] for row in json.loads(done.stdout)["rows"] if row["fails"]}


def test_each_host_has_private_copies_of_its_own_files_and_of_shared_ones(hosts):
    (hosts.cwd / "count").write_text("0\n")
    for host in (hosts.a, hosts.b):
        host.shell(f"rm -rf /tmp/own; mkdir /tmp/own; echo {host.name} > /tmp/own/old")
    write = words(*hosts.mpiexec(), "sh", "-c", "echo 1 >> count; echo more >> /tmp/own/old; mkdir /tmp/own/empty; echo $(hostname) $0 > /tmp/own/new")
    read = words(*hosts.mpiexec(), "sh", "-c", "test -d /tmp/own/empty && cat /tmp/own/old count > seen.$(hostname)")
    hosts.run(*SCRIPT, *axes(value="1,2"), "--any-results", "--", "sh", "-ec", f"{write} {{value}}; {read}")
    assert (hosts.cwd / "count").read_text() == "0\n"
    for host in (hosts.a, hosts.b):
        assert (hosts.cwd / f"seen.{host.name}").read_text() == f"{host.name}\nmore\n0\n1\n1\n"
        assert host.shell("cat /tmp/own/old /tmp/own/new; ls /tmp/own").split() == [host.name, host.name, "1", "empty", "new", "old"]


def test_a_wrong_result_in_another_hosts_own_file_is_seen(hosts):
    hosts.b.shell("rm -f /tmp/result")
    hosts.run(*SCRIPT, *axes(form="right,wrong"), "--", *hosts.mpiexec("b"), "sh", "-c", "case {form} in right) echo 3.5;; *) echo 7.25;; esac > /tmp/result")
    assert statuses(hosts.cwd / "out", "form") == {"right": "ok", "wrong": "wrong"}


def test_a_time_limit_ends_all_that_a_run_has_on_the_other_host(hosts):
    stubborn = f"trap '' TERM; touch /tmp/scratch; test {{form}} = quick && rm /tmp/scratch && exit; setsid sleep 1000 >&- 2>&- & {SPEND} forever"
    hosts.run(*SCRIPT, *axes(form="quick,stuck"), "--", *hosts.mpiexec("b"), "sh", "-c", stubborn)
    assert statuses(hosts.cwd / "out", "form") == {"quick": "ok", "stuck": "timeout"}
    assert not {"sleep", "spend", "teamtune_agent"} & set(hosts.b.programs()) and not hosts.b.path("/tmp/scratch").exists()


def test_the_other_host_is_cleaned_up_when_teamtune_is_killed(hosts):
    process = hosts.start(*SCRIPT, *axes(unused=1), "--", *hosts.mpiexec("b"), "sh", "-c", "touch /tmp/scratch; setsid sleep 1000 >&- 2>&- & sleep 1000", "{unused}")
    wait_until(lambda: hosts.b.programs().count("sleep") == 2)
    hosts.a.shell("pkill -KILL -x teamtune")
    process.communicate(timeout=PATIENCE)
    wait_until(lambda: not {"sleep", "teamtune_agent"} & set(hosts.b.programs()) and not list(hosts.cwd.rglob(".teamtune-*")))


@pytest.mark.parametrize("subject, mishap", [("command", "crash"), ("workload", "unplug"), ("sites", "crash")])
def test_a_lost_host_loses_no_measurement_and_blames_no_config(hosts, subject, mishap):
    program, spends, command = {
        "command": (TEAMTUNE, 7, [*SCRIPT, *axes(pause="0.010,0.011,0.012,0.013"), "--", *hosts.mpiexec(), SPEND, "{pause}"]),
        "workload": (TEST_WORKLOADS, 40, [*ERRATIC, *axes(pause_us="4000:4015", fault="none"), "--launcher", words(*hosts.mpiexec())]),
        "sites": (TEAMTUNE, 220, ["sweep", "--quick", "--any-results", "--out", "out", "--", *hosts.mpiexec("b,b"), SITES, "sizes", 100, 1000]),
    }[subject]
    clock.hold_after(spends)
    process = hosts.start(*command, program=program)
    wait_until(clock.is_held)
    getattr(hosts.b, mishap)()
    clock.release()
    assert "error: host b died, was cut off" in process.communicate(timeout=PATIENCE)[1] and process.returncode == 3
    before = measurements(hosts.cwd / "out")
    assert before and "vanished" not in {line["kind"] for line in journal(hosts.cwd / "out")}
    hosts.connect()
    hosts.run(*command, program=program)
    after = measurements(hosts.cwd / "out")
    assert after[: len(before)] == before and len(after) > len(before) and {line["status"] for line in after} <= {"ok", "skipped"}
    assert len({json.dumps([line["problem"], line["config"]]) for line in after}) == len(after)


@pytest.mark.parametrize("command", ["profile", "tune", "workload", "run"])
def test_a_folder_that_a_rank_cannot_see_is_an_error(hosts, command):
    application = ["--", *hosts.mpiexec(), SITES, "sizes", 1000]
    if command == "run":
        hosts.run("tune", *ONLY_OPTIONS, "--any-results", "--out", "/tmp/run", "--", SITES, "sizes", 1000)
    arguments = {"workload": ["tune", "pingpong", "--launcher", words(*hosts.mpiexec()), "--out", "/tmp/workload"], "run": ["run", "/tmp/run", *application]}
    done = hosts.run(*arguments.get(command, [command, "--out", f"/tmp/{command}", *application]), status=None)
    assert done.returncode != 0 and f"error: host b cannot see /tmp/{command}" in done.stderr
    assert command == "run" or not hosts.a.path(f"/tmp/{command}").exists()


@pytest.mark.parametrize("command", [["profile"], ["tune", "--rewrites-nothing"]])
def test_a_rank_that_was_not_reached_is_an_error(hosts, command):
    rank = words(SITES, "sizes", 1000)
    unknown_launcher = f"{words(*hosts.mpiexec())} {rank}; PMI_SIZE=2 PMI_RANK=0 {rank}; {hosts.remote_shell} b env -u LD_PRELOAD PMI_SIZE=2 PMI_RANK=1 {rank}"
    done = hosts.run(*command, "--out", "out", "--", "sh", "-c", unknown_launcher, status=3)
    assert "reached only 1 of 2 ranks, and not rank 1" in done.stderr and not (hosts.cwd / "out").exists()
