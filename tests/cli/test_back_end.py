"""What must hold on every back end. With the other tests that have this mark, it is what scripts/check-install runs."""

import pytest
from support import *

pytestmark = pytest.mark.any_back_end

# Threads takes its number from Kokkos's own variable.
TWO_THREADS = {"KOKKOS_NUM_THREADS": "2"}


def measure(folder, *arguments, command="sweep", program=TEST_WORKLOADS):
    """Returns the measurements that ran, all of which must be right."""
    run(command, *arguments, "--quick", "--out", folder, program=program, env=TWO_THREADS)
    failures = [line for line in measurements(folder) if line["status"] not in ("ok", "skipped")]
    if failures:
        pytest.fail(f"{len(failures)} configs failed. The first is {failures[0]['config']}: {failures[0]['reason']}", pytrace=False)
    assert validate_folder(folder)
    return measurements(folder, "ok")


def values(lines, axis):
    return {line["config"].get(axis) for line in lines}


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    folder = tmp_path_factory.mktemp("machine")
    measure(folder, "triad", *axes(elements=9, team_size="auto", vector_length="auto"), program=TEAMTUNE)
    return entries(folder)[0]["machine"]


def test_a_gpu_is_known_for_one(machine):
    assert bool(machine.get("gpu")) == (machine["backend"] in ("Cuda", "HIP", "SYCL"))


def test_reductions_are_right_at_every_vector_length(machine, tmp_path):
    lengths = sorted(values(measure(tmp_path, "tagged_max", "lambda_sum", *axes(team_size="auto,2")), "vector_length") - {"auto"})
    assert lengths == [2 << i for i in range(len(lengths))] and (len(lengths) >= 3) == ("gpu" in machine)


@pytest.mark.parametrize(
    "workload, problem",
    [
        ("triad", {"elements": 1009}),
        ("gemv", {"rows": 7, "cols": 1031, "layout": "right,left"}),
        ("spmv", {"matrix": "power_law", "rows": 1009}),
        ("transpose", {"rows": 67, "cols": 131}),
        ("batched_gemm", {"order": 7, "batch": 13}),
        ("token_pool", {"holder": "thread,team", "tasks": 67, "draws": 33}),
    ],
    ids=["triad", "gemv", "spmv", "transpose", "batched_gemm", "token_pool"],
)
def test_a_built_in_kernel_is_right(machine, tmp_path, workload, problem):
    shapes = axes(team_size="auto,2", vector_length="auto,4,32,64" if "gpu" in machine else "auto")
    ran = measure(tmp_path, workload, *axes(**problem), *shapes, program=TEAMTUNE)
    assert "gpu" not in machine or {"auto", 4} <= values(ran, "vector_length")
    assert workload in ("triad", "token_pool") or values(ran, "scratch") == {"none", "level0", "level1"}


@pytest.mark.parametrize(
    "workload, chosen, heeded",
    [
        ("gemv", dict(rows="5,1028,4099", cols="3,516", layout="left", precision="double,float", form="panel", scratch="level0", team_size="32,160"), "panels"),
        ("gemv", dict(rows=7, cols=9220, precision="double,float", form="team_per_row,thread_per_row", scratch="none", team_size=32), "loads"),
        ("gemv", dict(rows="1,18", cols="1,2,7,3077", precision="double,float", form="team_per_row,thread_per_row", scratch="none", team_size="1,32"), "loads"),
        ("batched_gemm", dict(order="3,16,23,24,27,32,37,40,45,48,53,56,61,64,131", batch=5, form="blocked", scratch="level0", team_size="64,128"), "pipeline"),
        ("spmv", dict(matrix="power_law,stencil27", rows="33,20011", form="sliced,banded", scratch="none,level0", team_size="2,96"), "form"),
        ("transpose", dict(rows=66, cols=258, scratch="level0", team_size="2,96"), "tile"),
        ("spmv", dict(matrix="power_law", rows=1009, form="balanced", scratch="level0", team_size="2,96", block="4,256"), "lanes"),
    ],
    ids=["gemv_panels", "gemv_wide", "gemv_askew", "gemm_blocked", "spmv_set_up", "transpose_wide", "spmv_split_rows"],
)
def test_a_form_for_a_gpu_is_right(machine, tmp_path, workload, chosen, heeded):
    if "gpu" not in machine:
        pytest.skip("a CPU has other forms")
    ran = measure(tmp_path, workload, *axes(**chosen, vector_length="auto"), program=TEAMTUNE)
    for entry in entries(tmp_path):
        assert len(values([line for line in ran if line["problem"] == entry["problem"]], heeded) - {None}) > 1, entry["problem"]


def test_vector_lanes_share_the_rows_of_slices(machine, tmp_path):
    if "gpu" not in machine:
        pytest.skip("a CPU has one vector lane")
    lengths = [0, 1, 31, 33, 257, 4096, 4097, 9001, *range(100, 400, 7)]
    cells = [f"{row + 1} {row + 3 * k + 1} {k % 7 - 2.5}\n" for row, length in enumerate(lengths) for k in range(length)]
    matrix = tmp_path / "long.mtx"
    matrix.write_text(f"%%MatrixMarket matrix coordinate real general\n{len(lengths)} 30000 {len(cells)}\n" + "".join(cells))
    ran = measure(tmp_path / "out", "spmv", *axes(matrix=matrix, form="sliced", scratch="none", team_size="1,3,32", vector_length="auto,4,16"), program=TEAMTUNE)
    assert values([line for line in ran if line["config"]["form"] == "sliced"], "vector_length") == {"auto", 4, 16}


def test_tensor_cores_are_right_at_every_kind_of_edge(machine, tmp_path):
    if "gpu" not in machine:
        pytest.skip("a CPU has other forms")
    only = axes(batch=7, form="tensor", scratch="level0", team_size=128, vector_length="auto", matrices="1,3,16")
    ran = measure(tmp_path, "batched_gemm", *axes(order="1,2,7,8,17,32,33,40,47,48,49,63,64,65,80,95,96,97,100,127,128,131"), *only, program=TEAMTUNE)
    tensor = [line for line in ran if line["config"]["form"] == "tensor"]
    refusals = [line for line in measurements(tmp_path, "skipped") if "NVIDIA's GPUs from Ampere on" in line["reason"]]
    assert len(tensor) == (0 if refusals else 22 * 3)
    assert refusals or machine["backend"] == "Cuda"


def test_a_kernel_that_only_queues_is_timed_on_the_device(machine, tmp_path):
    run("sweep", "triad", "--quick", *axes(elements=9, vector_length="auto"), "--out", tmp_path, env=REAL_CLOCK)
    clocks = {line["facts"].get("clock") for line in measurements(tmp_path, "ok")}
    assert ("device" in clocks) == (machine["backend"] in ("Cuda", "HIP"))


def test_a_teams_token_goes_with_scratch_at_any_level(machine, tmp_path):
    ran = measure(tmp_path, "team_token", *axes(team_size="auto,2", vector_length="auto"))
    assert values(ran, "scratch") == {"none", "level0", "level1"} and all(line["facts"]["fixed_scratch_bytes"] > 0 for line in ran)
    assert values(ran, "token_factor") == ({1, 1.5, 2} if "gpu" in machine else {1, 1.5} if machine["backend"] == "Threads" else {1})


def test_each_workload_keeps_its_own_lambdas(tmp_path):
    assert measure(tmp_path, "team_token", *axes(team_size="auto", vector_length="auto", scratch="none", token_factor=1))[0]["problem"] == {"teams": 300}


def test_a_range_is_tuned_only_by_what_its_back_end_heeds(machine, tmp_path):
    ran = [line for line in measure(tmp_path, "range_visits", *axes(count=20011)) if "launch_form" not in line["config"]]
    heeded = {"Cuda": {"occupancy", "launch_bounds"}, "HIP": {"launch_bounds"}, "SYCL": {"chunk_size"}}
    assert {axis for axis in ran[0]["config"] if len(values(ran, axis)) > 1} == heeded.get(machine["backend"], {"schedule", "chunk_size"})


def test_tiles_launch_bounds_and_own_policies_are_right(tmp_path):
    workloads = ["box_2", "box_3", "box_6", "tile_own_policy", "range_own_policy", "bounded_peak"]
    assert {line["workload"] for line in measure(tmp_path, *workloads, command="tune")} == set(workloads)


def test_a_wrong_answer_and_a_memory_fault_cost_only_their_configs(tmp_path):
    faults = axes(fault="short,stray,off", team_size="auto", vector_length="auto")
    run("sweep", "faulty", "--quick", *faults, "--out", tmp_path, program=TEST_WORKLOADS)
    assert {line["config"]["fault"]: line["status"] for line in measurements(tmp_path)} == {"none": "ok", "short": "wrong", "stray": "crashed", "off": "wrong"}


def test_a_problem_too_large_for_the_device_is_refused(machine, tmp_path):
    assert ("of GPU memory" if "gpu" in machine else "of memory") in run("tune", "triad", *axes(elements="1Ti"), status=2, cwd=tmp_path).stderr


def test_profile_counts_the_launches_of_an_unmodified_program(machine, tmp_path):
    done = run("profile", "--json", "--out", tmp_path, "--", PLAIN, "kernels")
    (slow,) = [kernel for kernel in json.loads(done.stdout)["kernels"] if kernel["name"] == "slow"]
    assert slow["launches"] == 4 and slow["seconds"] == pytest.approx(0.08)


def test_exchanges_move_the_devices_memory(tmp_path):
    chosen = axes(bytes=32776, algorithm="auto", variant="nonblocking_wait", edge=7, team_size="auto", vector_length="auto")
    workloads = ["pingpong", "allreduce", "alltoall", "halo_stencil"]
    assert {line["workload"] for line in measure(tmp_path, *workloads, *chosen, program=TEAMTUNE)} == set(workloads)


@pytest.mark.parametrize("workload", [["triad", *axes(elements="9,10")], ["pingpong", *axes(bytes=8, variant="blocking")]], ids=["apart", "together"])
def test_ranks_on_one_gpu_are_warned_of(machine, tmp_path, workload):
    if machine["backend"] == "SYCL" and run("--name-gpu").stdout.endswith(": \n"):
        pytest.skip("this device has no UUID")
    device = ["--kokkos-device-id=0"] if "gpu" in machine else []
    done = run("tune", *workload, *device, "--quick", "--ranks", 2, "--out", tmp_path)
    assert ("2 ranks share one GPU" in done.stdout) == ("gpu" in machine)
