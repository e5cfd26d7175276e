import os
import shlex

import pytest
from support import *

EXCHANGES = ["pingpong", "bandwidth", "halo", "allreduce", "bcast", "reduce", "allgather", "alltoall"]
EXCHANGES += ["alltoallv", "gather", "scatter", "reduce_scatter_block", "neighbor_halo"]


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mpi")
    run("sweep", *EXCHANGES, "--quick", "--ranks", 2, *axes(bytes="8,32776", window=4, algorithm="auto"), "--out", folder)
    return folder


@pytest.fixture
def library(swept):
    return entries(swept)[0]["machine"]["mpi"]


def failures(folder):
    return {(m["workload"], m["config"]["variant"], m["status"]) for m in measurements(folder) if m["status"] not in ("ok", "skipped")}


def known_faults(library):
    faulty = ("persistent_wait", "persistent_test", "persistent_strict") if library == "MPICH 4.0.2" else ()
    # That library also reads past the buffer at some sizes, and AddressSanitizer stops it there.
    statuses = ("wrong", "crashed") if "-fsanitize=address" in os.environ.get("CXXFLAGS", "") else ("wrong",)
    return {(workload, variant, status) for workload in ("allgather", "gather", "scatter") for variant in faulty for status in statuses}


def test_every_variant_is_right_except_what_the_library_gets_wrong(swept, library):
    assert len(validate_folder(swept)) == 2 * len(EXCHANGES)
    assert len(measurements(swept)) == 2 * len(EXCHANGES) * 8
    assert failures(swept) == known_faults(library)


def test_skips_are_only_for_what_does_not_apply(swept, library):
    reasons = {line["reason"] for line in measurements(swept, "skipped") if "library" not in line["reason"] or library >= "MPICH 4" and "MPICH" in library}
    assert reasons == {
        "only point-to-point operations can be partitioned", "only point-to-point operations have a send to block on",
        "the strict ordering hint concerns only collectives"}


def test_stages_and_break_even_are_in_the_table(swept):
    entry = next(entry for entry in entries(swept) if entry["workload"] == "pingpong")
    variants = {variant["config"]["variant"]: variant for variant in entry["variants"]}
    stages = {"init_seconds", "start_seconds", "completion_seconds", "free_seconds"}
    assert all(variants["persistent_wait"]["facts"][stage] > 0 for stage in stages)
    assert stages & variants["nonblocking_test"]["facts"].keys() == {"start_seconds", "completion_seconds"}
    assert not stages & variants["blocking"]["facts"].keys()
    assert entry["break_even_repeats"] in ("never", "undecided") or entry["break_even_repeats"] >= 1
    assert all(one["break_even_repeats"] in ("never", "undecided") for one in entries(swept) if one["best"] == one["default"] and "break_even_repeats" in one)


def test_the_strict_hint_is_reported(swept, library):
    if library != "MPICH 4.0.2":
        pytest.skip("what other libraries do with the hint is theirs to choose")
    assert {m["facts"]["strict_hint"] for m in measurements(swept, "ok") if m["config"]["variant"] == "persistent_strict"} == {"dropped"}


def test_broadcasts_cannot_pipeline_and_large_buffers_are_rewritten(swept):
    method = {(e["workload"], e["problem"]["bytes"]): (e["facts"]["pace"], e["facts"]["buffers"]) for e in entries(swept)}
    assert method["pingpong", 8] == ("back_to_back", "reused")
    assert method["bcast", 8] == ("isolated", "reused")
    assert method["pingpong", 32776] == ("isolated", "rewritten")


@pytest.mark.parametrize("ranks", [3, 4])
def test_larger_and_odd_worlds(tmp_path, ranks, library):
    variants = axes(variant="nonblocking_test,persistent_wait", bytes=72, window=2, edge=3, team_size="auto", rows_per_team=32)
    # MPICH 4.0.2 aborts in a persistent scatter on these worlds.
    run("sweep", "scatter", "barrier", "--quick", "--ranks", ranks, *axes(variant="blocking", bytes=72), "--out", tmp_path)
    done = run("sweep", *(name for name in EXCHANGES if name != "scatter"), "halo_stencil", "--quick", "--ranks", ranks, *variants, "--out", tmp_path)
    assert [entry["problem"]["ranks"] for entry in entries(tmp_path)] == [ranks] * (len(EXCHANGES) + 2)
    assert failures(tmp_path) <= known_faults(library)
    crowded = ranks > len(os.sched_getaffinity(0))
    assert (entries(tmp_path)[0]["machine"]["oversubscribed"] == "yes") == ("more ranks than CPUs" in done.stdout) == crowded


def test_no_bytes_are_a_size(tmp_path):
    run("sweep", *EXCHANGES, "barrier", "--quick", *axes(bytes=0, variant="nonblocking_wait,persistent_wait"), "--out", tmp_path)
    assert len(validate_folder(tmp_path)) == len(EXCHANGES) + 1 and failures(tmp_path) == set()


def test_a_range_skips_the_sizes_that_hold_no_whole_elements(tmp_path):
    done = run("sweep", "allreduce", "bcast", "--quick", *axes(bytes="2:16:x2", variant="blocking", algorithm="auto"), "--out", tmp_path)
    assert [entry["problem"]["bytes"] for entry in entries(tmp_path)] == [8, 16, 2, 4, 8, 16] and "allreduce skips 2" in done.stderr
    for sizes in ("4,8", "1:4"):
        assert "is not a multiple of 8" in refused("sweep", "allreduce", *axes(bytes=sizes), cwd=tmp_path)


def test_a_barrier_must_hold_the_ranks_back_and_a_workload_states_its_default(tmp_path):
    # Shorter than the pause of the late rank.
    clock.set_tick(1e-4)
    run("sweep", "false_barrier", "--quick", *axes(variant="blocking"), "--out", tmp_path, program=TEST_WORKLOADS)
    assert {(m["config"]["holds"], m["config"]["variant"]): m["status"] for m in measurements(tmp_path)} == {
        ("yes", "nonblocking_test"): "ok", ("yes", "blocking"): "ok", ("no", "blocking"): "wrong"}


def test_bytes_that_are_shifted_or_missing_are_wrong(tmp_path):
    run("sweep", "shifted_bytes", "--quick", *axes(variant="blocking"), "--out", tmp_path, program=TEST_WORKLOADS)
    by_start = {m["config"]["start"]: m for m in measurements(tmp_path)}
    assert {start: m["status"] for start, m in by_start.items()} == {3: "ok", 0: "wrong", 4: "wrong", 11: "wrong"}
    assert "1 of 20001 values in in are wrong; the first, at offset 20000" in by_start[0]["reason"]


def test_the_stencil_tunes_policy_and_variant_together(tmp_path):
    run("sweep", "halo_stencil", "--quick", *axes(edge="1,2,7", ranks="1,2"), "--out", tmp_path)
    assert len(entries(tmp_path)) == 6 and failures(tmp_path) == set()
    assert {"variant", "team_size", "vector_length", "rows_per_team"} <= entries(tmp_path)[0]["best"].keys()


def test_overlap_times_the_exchange_and_the_kernel_apart_and_together(tmp_path):
    run("sweep", "overlap", "--quick", *axes(variant="nonblocking_wait", test_calls="0,3"), "--out", tmp_path)
    lines = measurements(tmp_path, "ok")
    assert sorted(line["config"].get("test_calls", -1) for line in lines) == [-1, 0, 3]
    for facts in (line["facts"] for line in lines):
        assert all(facts[part + "_seconds"] > 0 for part in ("communication", "compute", "overlapped")) and "hidden_share" in facts


def test_repeats_and_max_are_part_of_the_problem(tmp_path):
    run("sweep", "allreduce", "--quick", "--repeats", "1,1000", *axes(bytes=8, op="max"), "--out", tmp_path)
    assert [entry["problem"] for entry in entries(tmp_path)] == [{"ranks": 2, "repeats": n, "bytes": 8, "op": "max"} for n in (1, 1000)]


def test_staging_through_the_host(tmp_path):
    run("sweep", "halo", "bcast", "alltoall", "--quick", *axes(bytes=64, algorithm="auto"), "--out", tmp_path, env={"TEAMTUNE_MPI_BUFFERS": "staged"})
    assert entries(tmp_path)[0]["machine"]["mpi_buffers"] == "staged" and failures(tmp_path) == set()


def test_algorithms_are_validated_and_recorded(tmp_path, library):
    assert "no allreduce algorithm 'recursive_dubling'" in refused("sweep", "allreduce", *axes(algorithm="recursive_dubling"), cwd=tmp_path)
    if "MPICH" not in library:
        return
    ring = "tsp_ring" if library >= "MPICH 4" else "gentran_ring"
    run("sweep", "allreduce", "--quick", *axes(bytes=64, variant="blocking,nonblocking_wait", algorithm=f"recursive_doubling,{ring}"), "--out", tmp_path)
    ran = {(m["config"]["variant"], m["config"].get("algorithm")) for m in measurements(tmp_path, "ok")}
    assert ran == {("blocking", None), ("blocking", "recursive_doubling"), ("nonblocking_wait", ring)}


def test_the_example_tunes_under_a_launcher_of_the_users(tmp_path):
    launcher = " ".join(mpiexec(2))
    done = run("sweep", "--quick", "--launcher", launcher, *axes(count=5), "--out", tmp_path, program=BUILD / "examples" / "ring_shift")
    assert entries(tmp_path)[0]["problem"] == {"ranks": 2, "count": 5} and "ring_shift ranks=2" in done.stdout


def test_started_under_mpiexec_it_does_both_halves_and_prints_once(tmp_path):
    done = run_on_ranks(2, "sweep", "triad", "pingpong", "--quick", *axes(bytes=8, elements="9,10"), "--out", tmp_path)
    assert [entry["workload"] for entry in validate_folder(tmp_path)] == ["pingpong", "triad", "triad"]
    assert done.stdout.count("Results are in") == 1


def without(*names):
    return ["env", *(part for name in names for part in ("-u", name))]


def test_ranks_that_are_not_told_their_number_find_one_another(tmp_path):
    # Without its own variables, Open MPI's launcher says only PMIX_RANK, and so does MPICH's with PMI_ID.
    if "HYDRA" in run("--version", program=mpiexec(2)[0]).stdout:
        start = ["-pmi-port", *without("MPI_LOCALNRANKS")]
    else:
        start = without("OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK", "PRTE_LAUNCHED")
    launcher, *flags = mpiexec(2)
    done = run(*flags, *start, TEAMTUNE, "tune", "triad", "pingpong", "--quick", *axes(bytes=8, variant="blocking", elements="9,10"), "--out", tmp_path, program=launcher)
    assert [entry["problem"].get("ranks") for entry in entries(tmp_path)] == [2, None, None] and done.stdout.count("Results are in") == 1


def test_a_world_of_the_wrong_size_is_refused(tmp_path):
    assert "needs from 2" in refused("sweep", "pingpong", "--ranks", 1, cwd=tmp_path)
    for ranks, arguments, words in [(1, [], "needs from 2"), (2, ["--ranks", 3], "3 ranks were asked for, but the launcher started 2")]:
        assert run_on_ranks(ranks, "sweep", "pingpong", *arguments, status=2, cwd=tmp_path).stderr.count(words) == 1
    launcher = " ".join(mpiexec(1))
    assert "the launcher started 1" in run("sweep", "allreduce", "--ranks", 2, "--launcher", launcher, status=2, cwd=tmp_path).stderr
    assert "cannot start no-such-launcher" in refused("sweep", "allreduce", "--launcher", "no-such-launcher -n 2", cwd=tmp_path)


def test_rank_0_has_said_all_before_any_rank_can_leave(tmp_path):
    variables = [f"{name}={value}" for name, value in preloaded("ended_with_mpi").items()]
    pingpong = ["sweep", "pingpong", "--quick", *axes(bytes=8, variant="blocking"), "--out", tmp_path]
    assert run_on_ranks(2, *variables, TEAMTUNE, *pingpong, "--ranks", 3, program="env").stderr.count("3 ranks were asked for") == 1
    assert run_on_ranks(2, *variables, TEAMTUNE, *pingpong, program="env").stdout.count("Results are in") == 1
    supervised = run(*pingpong, "--ranks", 3, "--launcher", " ".join([*mpiexec(2), "env", *variables]), status=3)
    assert supervised.stderr.count("3 ranks were asked for") == 1


def test_a_refusal_before_mpi_starts_waits_for_a_late_rank_0(tmp_path):
    late = 'if [ "${OMPI_COMM_WORLD_RANK-$PMI_RANK}" = 0 ]; then sleep 0.3; fi; exec "$@"'
    done = run_on_ranks(2, "-c", late, "sh", TEAMTUNE, "sweep", "--bogus", program="sh", status=2, cwd=tmp_path)
    assert done.stderr.count("error: ") == 1 and "--bogus" in done.stderr


def test_a_launcher_of_another_library_is_named(tmp_path, library):
    if "MPICH" not in library:
        pytest.skip("the variables below are Open MPI's own")
    env = {"OMPI_COMM_WORLD_RANK": "0", "OMPI_COMM_WORLD_SIZE": "2"}
    assert "2 separate worlds" in refused("sweep", "allreduce", env=env, cwd=tmp_path)


def test_the_quickstart_run_covers_both_halves(tmp_path):
    # Whatever the times turn out to be, each workload gets its entry.
    run("tune", "--quick", "--out", tmp_path, env=REAL_CLOCK)
    listed = {workload["name"] for workload in json.loads(run("list", "--json").stdout)["workloads"]}
    assert {entry["workload"] for entry in validate_folder(tmp_path)} == listed


def test_ranks_without_shared_memory_are_still_on_one_node(tmp_path):
    run("sweep", "pingpong", "--quick", *axes(bytes=8, variant="blocking"), "--out", tmp_path, env={"MPIR_CVAR_NOLOCAL": "1"})
    assert entries(tmp_path)[0]["machine"]["nodes"] == 1


@pytest.mark.parametrize("habit, reporter", [("drops_flag", 0), ("silent_file", 0), ("writes_too", 0), ("silent_file", 1)])
def test_gate_reads_one_ranks_results_whatever_the_others_do(habit, reporter):
    command = shlex.join([*mpiexec(2), str(BUILD / "tests" / "ranked_suite")])
    slower = habit == "writes_too"
    done = run("gate", "--baseline", command, "--candidate", f"SLOWER={10 if slower else 1} {command}", "--format", "json",
               env={"HABIT": habit, "REPORTER": str(reporter)}, status=int(slower))
    result = json.loads(done.stdout)
    assert [(row["verdict"], row["baseline_seconds"]) for row in result["rows"]] == [("slower" if slower else "same", pytest.approx(1e-3))]
    assert result["warnings"] == []


def test_gate_fails_for_an_error_on_a_rank_that_does_not_report():
    command = shlex.join([*mpiexec(2), str(BUILD / "tests" / "ranked_suite")])
    done = run("gate", "--baseline", command, "--candidate", f"OTHERS_FAIL=mismatch {command}", "--format", "json", status=1)
    (failed,) = [row for row in json.loads(done.stdout)["rows"] if row["fails"]]
    assert failed["name"].endswith("(other ranks)") and failed["note"].endswith("on rank 1: mismatch")
