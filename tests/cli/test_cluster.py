"""What a cluster's nodes and launchers have that a workstation's do not."""

import sys

import pytest
from support import *

TRIAD = ["tune", "triad", "--quick", *axes(elements="9,10")]
PINGPONG = ["tune", "pingpong", "--quick", *axes(bytes=8, variant="blocking")]


@pytest.mark.parametrize(
    "command",
    [
        [TEAMTUNE, *TRIAD, "--ranks", 2, "--out", "out"],
        [*mpiexec(2), TEAMTUNE, *TRIAD, "--out", "out"],
        [TEAMTUNE, "tune", "--quick", "--out", "out", "--", BUILD / "tests" / "sites", "in_place"],
        [TEAMTUNE, "tune", "--quick", *axes(n="1,2"), "--out", "out", "--", "true", "{n}"],
    ],
)
def test_nothing_is_removed_from_nfs_while_it_is_open(tmp_path, command):
    run(*command[1:], program=command[0], env=preloaded("nfs", NFS_FOLDER=tmp_path), cwd=tmp_path)
    assert entries(tmp_path / "out") and list(tmp_path.glob("out/.*")) == []


def test_refused_input_leaves_nothing_on_nfs(tmp_path):
    run("tune", "triad", *axes(elements="1Ti"), "--out", tmp_path / "out", env=preloaded("nfs", NFS_FOLDER=tmp_path), status=2)
    assert list(tmp_path.iterdir()) == []


def test_a_ranks_folder_that_nfs_still_holds_does_not_fail_the_run(tmp_path):
    run(*TRIAD, "--ranks", 2, "--out", tmp_path)
    (tmp_path / ".rank-1").mkdir()
    (tmp_path / ".rank-1" / ".nfs0001").touch()
    run(*TRIAD[:-1], "elements=11,12", "--ranks", 2, "--out", tmp_path, env=preloaded("nfs", NFS_FOLDER=tmp_path))
    assert len(entries(tmp_path)) == 4


@pytest.mark.parametrize("variables", [{"PMIX_RANK": "1"}, {"PMI_ID": "1"}, {"PALS_RANKID": "1"}, {"PALS_RANKID": "0", "PALS_LOCAL_SIZE": "2"}])
def test_a_second_teamtune_around_a_program_is_refused_under_any_launcher(tmp_path, variables):
    assert "start one teamtune" in refused("profile", "--", PLAIN, env=variables, cwd=tmp_path)


def test_an_explicit_launcher_wins_and_takes_its_ranks_inside_a_word(tmp_path):
    (tmp_path / "my launch").write_text(f'ranks=${{1#--ntasks=}}; shift; exec {mpiexec(2)[0]} -n "$ranks" "$@"')
    launcher = f"sh '{tmp_path}/my launch' --ntasks={{ranks}}"
    step = {"SLURM_STEP_NUM_TASKS": "4", "PMI_SIZE": "4"}
    for rank, printed in (("1", 0), ("0", 1)):
        done = run(*PINGPONG, "--launcher", launcher, "--out", tmp_path / "out", env={**step, "SLURM_PROCID": rank, "PMI_RANK": rank})
        assert done.stdout.count("Results are in") == printed
    assert entries(tmp_path / "out")[0]["problem"]["ranks"] == 2


@pytest.mark.parametrize("flag", ["threads=abc", "threads=", "threads=0", "num-threads=2.5", "num-threads=100000", "device-id=-1", "threads"])
def test_a_bad_number_for_kokkos_is_named(tmp_path, flag):
    assert f"--kokkos-{flag.split('=')[0]}" in refused(*TRIAD, f"--kokkos-{flag}", cwd=tmp_path)
    assert list(tmp_path.iterdir()) == []


def in_cgroup(root, layout, limits):
    """A process in /job/step, with these files in /job. In a container, only /job is mounted."""
    version, mounted = {"v2": (2, "/"), "v1": (1, "/"), "v1 in a container": (1, "/job")}[layout]
    kind, line = ("cgroup2 cgroup2 rw", "0::/job/step") if version == 2 else ("cgroup cgroup rw,cpu,cpuacct,memory", "3:cpuset:/\n2:cpu,cpuacct,memory:/job/step\n0::/")
    files = {("mount/job/" if mounted == "/" else "mount/") + name: text for name, text in limits[version].items()}
    return described(root, {"proc/self/cgroup": line, "proc/self/mountinfo": f"30 20 0:26 {mounted} {root}/mount rw shared:9 - {kind}", **files})


LAYOUTS = pytest.mark.parametrize("layout", ["v2", "v1", "v1 in a container"])
MIB = 1 << 20


@LAYOUTS
def test_a_memory_limit_at_any_level_gives_a_refusal(tmp_path, layout):
    limits = {
        2: {"memory.max": str(100 * MIB), "memory.stat": f"anon {30 * MIB}\nfile {60 * MIB}\nshmem {6 * MIB}", "step/memory.max": "max"},
        1: {"memory.limit_in_bytes": str(100 * MIB), "memory.stat": f"rss 1\ntotal_cache {60 * MIB}\ntotal_rss {30 * MIB}\ntotal_shmem {6 * MIB}", "step/memory.limit_in_bytes": "9223372036854771712"},
    }
    env = in_cgroup(tmp_path / "node", layout, limits)
    assert "and 64 MiB is available" in refused("tune", "triad", *axes(elements="4Mi"), env=env, cwd=tmp_path)
    run(*TRIAD, env=env, cwd=tmp_path)


def quota_of(cpus):
    return {
        2: {"cpu.max": f"{int(cpus * 50000)} 50000", "step/cpu.max": "max 100000"},
        1: {"cpu.cfs_quota_us": str(int(cpus * 50000)), "cpu.cfs_period_us": "50000", "step/cpu.cfs_quota_us": "-1", "step/cpu.cfs_period_us": "100000"},
    }


@LAYOUTS
@pytest.mark.parametrize("cpus", [1.5, 2])
def test_a_cpu_quota_under_the_threads_or_ranks_is_warned_of(tmp_path, layout, cpus):
    env = in_cgroup(tmp_path / "node", layout, quota_of(cpus))
    assert ("the CPU quota is 1.5, for 2 thread" in run(*TRIAD, env=env, cwd=tmp_path).stdout) == (cpus < 2)
    run(*PINGPONG, "--out", tmp_path / "ranks", env=env)
    assert entries(tmp_path / "ranks")[0]["machine"]["oversubscribed"] == ("yes" if cpus < 2 else "no")


def test_a_cpu_quota_reaches_exchange_sites_and_the_cores_of_a_rule(tmp_path):
    env = in_cgroup(tmp_path / "node", "v2", quota_of(1.5))
    run("tune", "--quick", "--out", tmp_path / "sites", "--", *mpiexec(2), BUILD / "examples" / "halo", 16, 50, env={**env, **ONE_THREAD})
    assert {entry["machine"].get("oversubscribed") for entry in entries(tmp_path / "sites")} - {None} == {"yes"}
    run("sweep", "--quick", *axes(n="1,2"), "--where", "n <= cores", "--out", tmp_path / "flags", "--", "true", "{n}", env=env)
    assert [line["config"]["n"] for line in measurements(tmp_path / "flags", "ok")] == [1]


def test_arm_chips_with_one_core_design_are_told_apart_and_released_tables_still_serve(tmp_path):
    def chip(name, revision, files):
        cores = f"processor\t: 0\nCPU implementer\t: 0x41\nCPU architecture: 8\nCPU variant\t: 0x0\nCPU part\t: 0xd4f\nCPU revision\t: {revision}"
        return described(tmp_path / name, {"proc/cpuinfo": cores, "sys/devices/soc0/soc_id": "", **files})

    grace = chip("grace", 0, {"sys/devices/soc0/soc_id": "jep106:036b:0241"})
    graviton = chip("graviton", 1, {"sys/class/dmi/id/sys_vendor": "Amazon EC2"})
    axion = chip("axion", 1, {"sys/class/dmi/id/sys_vendor": "Google"})
    run(*TRIAD, "--out", tmp_path / "out", env=graviton)

    def match(table, env):
        return json.loads(run("lookup", table, "triad", "elements=9", "--json", env=env, status=None).stdout or "{}").get("match")

    assert entries(tmp_path / "out")[0]["machine"]["cpu"].endswith(" part: 0xd4f [0x41 r0p1, Amazon EC2]")
    assert [match(tmp_path / "out", env) == "exact" for env in (graviton, axion, grace)] == [True, False, False]
    (tmp_path / "released.json").write_text((tmp_path / "out" / "table.json").read_text().replace(" [0x41 r0p1, Amazon EC2]", ""))
    assert match(tmp_path / "released.json", grace) == "exact"


def test_a_gpu_without_a_name_is_still_a_gpu_in_a_profile(tmp_path):
    # One launch on HIP, as Kokkos reports it to a tool.
    script = """import ctypes, os
tool = ctypes.CDLL(os.environ["KOKKOS_TOOLS_LIBS"])
launch = ctypes.c_uint64()
tool.kokkosp_init_library(0, 0, 0, None)
tool.kokkosp_begin_parallel_for(b"force", 3 << 24, ctypes.byref(launch))
tool.kokkosp_end_parallel_for(launch)"""
    assert "unnamed HIP device" in run("profile", "--out", tmp_path, "--", sys.executable, "-c", script).stderr
