"""`teamtune profile`, on programs that know nothing of teamtune."""

import os
import re
import shlex
import shutil
import signal

import pytest
from processes import *
from profiles import about, by_name, profile

pytestmark = pytest.mark.usefixtures("short_tick")


def test_kernels_and_regions_are_ranked_and_named(tmp_path):
    done, document = profile(tmp_path, PLAIN, "kernels")
    slow, quick, *unlabelled = document["kernels"]
    assert (slow["name"], slow["launches"], quick["name"]) == ("slow", 4, '</script> "quick"')
    assert [slow["seconds"], slow["shortest_seconds"], quick["seconds"], document["regions"][0]["seconds"]] == about([0.08, 0.02, 0.008, 0.088])
    assert {re.sub(r" \d", "", kernel["name"]) for kernel in unlabelled} == {"plain::Tagged<double>/Half", "lambda in plain::unlabelled"}
    assert done.stdout == "" and re.search(r"% +4 .* slow\n", done.stderr)
    assert re.search(r"cmake -B build -DCMAKE_PROJECT_INCLUDE=\S+/instrument.cmake ", done.stderr)
    bound = float(re.search(r"to tune its kernels, above all slow.* at most (\S+)x", done.stderr)[1])
    assert bound == pytest.approx(1 / (1 - sum(kernel["seconds"] for kernel in document["kernels"]) / document["seconds"]), rel=0.01)
    assert '</script> "quick"' not in (tmp_path / "report.html").read_text()


def test_a_profile_says_when_and_where_it_was_taken(tmp_path):
    _, document = profile(tmp_path, *mpiexec(2), PLAIN, "lambdas", env={**REAL_CLOCK, **ONE_THREAD})
    machine = document["machine"]
    assert (machine["host"], machine["threads"], machine["nodes"]) == (os.uname().nodename, 1, 1)
    assert machine.keys() - {"gpu"} == {"host", "cpu", "backend", "threads", "nodes", "kokkos", "mpi", "compiler"}
    assert re.match(r"(GCC|Clang) \d+\.\d\.\d", machine["compiler"]) and document["date"].endswith("Z")
    assert [row["launches"] for row in sorted(document["kernels"], key=lambda row: row["order"])] == [200, 20, 10, 50]


@pytest.mark.parametrize("crashes, status", [(0, 0), (1, 3)])
def test_regions_count_once_however_they_nest_or_end(tmp_path, crashes, status):
    done, document = profile(tmp_path, PLAIN, "regions", crashes, status=status)
    whole, cycle, smooth = document["regions"]
    (section,) = document["sections"]
    assert [(row["name"], row["launches"], row["open_at_end"]) for row in (whole, section, cycle, smooth)] == [
        ("never popped", 1, True), ("cycles", 2, False), ("cycle", 200, False), ("smooth", 200, False)]
    assert about(0.1) == smooth["seconds"] <= cycle["seconds"] <= section["seconds"] <= whole["seconds"] <= document["seconds"]
    assert cycle["shortest_seconds"] == about(0.05) and "never popped  (still open at the end)" in done.stderr


@pytest.mark.any_back_end
def test_copies_have_their_bytes_and_direction(tmp_path):
    done, document = profile(tmp_path, PLAIN, "copies")
    fill, copy = sorted(document["copies"], key=lambda row: row["copies"])
    assert [fill[name] for name in ("from", "destination", "copies", "bytes")] == [None, "field", 1, 8000]
    assert [copy[name] for name in ("from", "to", "source", "destination", "copies", "bytes")] == [fill["to"], "Host", "field", "saved", 3, 24000]
    assert f"{fill['to']} to Host: field to saved" in done.stderr


MIB = 2**20


@pytest.mark.any_back_end
@pytest.mark.parametrize("ranks, crashes, work", [(1, 1, 4 * MIB), (2, 0, 16 * MIB)])
def test_memory_has_its_peak_with_the_views_that_were_alive_then(tmp_path, ranks, crashes, work):
    done, document = profile(tmp_path, *mpiexec(ranks), PLAIN, "memory", crashes, status=3 * crashes, env=ONE_THREAD)
    peak = document["memory"][0]
    assert [view for view in peak["views"] if not view["label"].startswith("Kokkos::")] == [
        {"label": "work", "bytes": work, "count": 1}, {"label": "<b>field", "bytes": 2 * MIB, "count": 2}]
    assert (peak["rank"], peak["peak_bytes"]) == (ranks - 1, sum(view["bytes"] for view in peak["views"]))
    assert re.search(rf"Peak memory: \S+ MiB in {peak['space']}", done.stderr) and re.search(r"2 MiB +\S+% +2  <b>field\n", done.stderr)


def test_the_peak_is_that_of_one_process_whose_threads_allocate_at_once(tmp_path):
    _, document = profile(tmp_path, "sh", "-c", f"{PLAIN} threads 20000 && {PLAIN} threads 1", env=ONE_THREAD)
    (peak,) = document["memory"]
    assert [view["label"] for view in peak["views"] if not view["label"].startswith("Kokkos::")] == ["last"]
    assert MIB <= peak["peak_bytes"] == sum(view["bytes"] for view in peak["views"]) < 2 * MIB


@pytest.mark.any_back_end
def test_fences_are_the_programs_own_and_count_once(tmp_path):
    done, document = profile(tmp_path, PLAIN, "fences")
    fences = by_name(document["fences"])
    assert (fences["for a library"]["launches"], fences["for a library"]["seconds"]) == (3, about(0.03))
    assert not any("Tool" in name for name in fences) and re.search(r"% +3 .* for a library\n", done.stderr)
    has_kokkoss_fences = not document["machine"]["kokkos"].startswith("3.4")
    assert fences.get("after a step", {}).get("launches") == (3 if has_kokkoss_fences else None)
    assert ("registers" in by_name(document["kernels"])["step"]) == (document["machine"]["backend"] in ("Cuda", "HIP"))


def test_a_gpus_launches_pass_through_and_have_their_registers_and_occupancy(tmp_path):
    """A runtime whose kernels are their registers, and a library that launches as Kokkos does, both loaded locally."""
    (tmp_path / "runtime.c").write_text("""
        struct dim { unsigned x, y, z; };
        struct attributes { long shared, constant, local; int most_threads, registers; };
        int cudaLaunchKernel(int* kernel, struct dim grid, struct dim block, void** arguments, long shared, void* stream) {
          return grid.z != 3 || arguments[0] != kernel || stream != arguments; }
        int cudaFuncGetAttributes(struct attributes* attributes, int* kernel) { attributes->registers = *kernel; return 0; }
        int cudaGetDevice(int* device) { return *device = 0; }
        int cudaDeviceGetAttribute(int* value, int which, int device) { *value = which == 10 ? 32 : which == 39 ? 2048 : 0; return 0; }
        int cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, int* kernel, int threads, long shared) {
          *blocks = shared > 0 ? 2 : 65536 / *kernel / threads; return 0; }""")
    (tmp_path / "app.c").write_text("""
        #include <dlfcn.h>
        #include <stdlib.h>
        #define TELL(event) ((void (*)())dlsym(dlopen(getenv("KOKKOS_TOOLS_LIBS"), RTLD_NOW), "kokkosp_" event))
        struct dim { unsigned x, y, z; };
        int cudaLaunchKernel(int*, struct dim, struct dim, void**, long, void*);
        static unsigned long id;
        static void fence(const char* name) {
          for (int back_end = 1; back_end < 3; ++back_end) { TELL("begin_fence")(name, back_end << 24, &id); TELL("end_fence")(id); } }
        static void fence_for_tool(void) { fence("for the tool"); }
        static int launch(const char* name, int* kernel, unsigned rows, long shared) {
          void* arguments[] = {kernel};
          TELL("begin_parallel_for")(name, 2 << 24, &id);
          int status = cudaLaunchKernel(kernel, (struct dim){1, 2, 3}, (struct dim){32, rows, 1}, arguments, shared, arguments);
          TELL("end_parallel_for")(id);
          return status; }
        int work(void) {
          static int light = 32, heavy = 128;
          struct { void (*fence)(void); void* more[31]; } actions = {fence_for_tool};
          TELL("init_library")();
          TELL("provide_tool_programming_interface")(1, actions);
          int status = launch("heavy", &heavy, 4, 0) + launch("two", &light, 8, 0) + launch("two", &light, 8, 0) + launch("two", &light, 8, 9000);
          fence("own");
          return status; }""")
    run("-shared", "-fPIC", "runtime.c", "-o", "runtime.so", program="cc", cwd=tmp_path)
    run("-std=gnu11", "-shared", "-fPIC", "app.c", tmp_path / "runtime.so", "-o", "app.so", "-ldl", program="cc", cwd=tmp_path)
    done, document = profile(tmp_path / "out", "python3", "-c", f"import ctypes; exit(ctypes.CDLL('{tmp_path}/app.so').work())")
    heavy, two = (by_name(document["kernels"])[name] for name in ("heavy", "two"))
    assert [heavy[key] for key in ("registers", "block_threads", "occupancy")] == [128, 128, 0.25]
    assert two["registers"] == 32 and "occupancy" not in two and [(way["launches"], way["occupancy"]) for way in two["ways"]] == [(2, 1), (1, 0.25)]
    assert re.search(r" 1 +128 +128 +25%  heavy\n", done.stderr)
    assert [(row["name"], row["launches"]) for row in document["fences"]] == [("own", 1)]


@pytest.mark.any_back_end
def test_each_unlabelled_lambda_has_a_row(tmp_path):
    _, document = profile(tmp_path, PLAIN, "lambdas")
    counts = {row["name"]: row["launches"] for row in document["kernels"]}
    assert (counts.pop("lambda in solve #1"), counts.pop("lambda in solve #2")) == (200, 50) and sorted(counts.values()) == [10, 20]


@pytest.mark.any_back_end
@pytest.mark.parametrize("way", [0, 1])
def test_a_program_that_takes_the_callbacks_away_is_found_out(tmp_path, way):
    done, document = profile(tmp_path, PLAIN, "callbacks", way)
    assert [row["name"] for row in document["kernels"]] == ["early"] and document["unseen_seconds"] == pytest.approx(0.2, abs=0.01)
    assert re.search(r"replaced or paused Kokkos's tool callbacks about .* into the run.* saw no .*parallel_for kernels", done.stderr)
    assert "In the kernels that were seen" in done.stderr


def test_one_that_passes_the_events_on_is_profiled(tmp_path):
    done, document = profile(tmp_path, PLAIN, "callbacks", 2)
    assert by_name(document["kernels"]).keys() == {"early", "late"} and document["unseen_seconds"] == 0 and "only the events that those passed on" in done.stderr


@pytest.mark.parametrize("loads_tool", [0, 1])
def test_a_static_program_runs_and_is_named_as_the_cause(tmp_path, loads_tool):
    (tmp_path / "static.c").write_text("""
        #include <dlfcn.h>
        #include <stdlib.h>
        int main(int count, char** words) {
          if (words[1][0] == '0') return 0;
          void* tool = dlopen(getenv("KOKKOS_TOOLS_LIBS"), RTLD_NOW);
          unsigned long id = 0;
          ((void (*)(int, long, int, void*))dlsym(tool, "kokkosp_init_library"))(0, 0, 0, 0);
          ((void (*)(const char*, int, void*))dlsym(tool, "kokkosp_begin_parallel_for"))("kernel", 0, &id);
        }""")
    run("-static", "static.c", "-o", "static", "-ldl", program="cc", cwd=tmp_path)
    command = ["sh", "-c", "./static 1"] if loads_tool else ["./static", "0"]
    assert "the program is statically linked" in refused("profile", "--", *command, cwd=tmp_path)


def test_shares_add_up_and_every_row_can_be_seen(tmp_path):
    brief, document = profile(tmp_path, PLAIN, "endless", 300)
    assert "and 288 more" in brief.stderr and (tmp_path / "report.html").read_text().count("<td>step ") == 300
    whole, document = profile(tmp_path, PLAIN, "endless", 300, flags=["--all"])
    shares = [float(share) for share in re.findall(r"% +(\S+)% .* step \d+\n", whole.stderr)]
    assert len(shares) == 300 and shares == sorted(shares)
    assert shares[-1] == pytest.approx(100 * document["kernel_seconds"] / document["seconds"], abs=0.051)


def test_the_rank_with_the_most_counts(tmp_path):
    _, document = profile(tmp_path, *mpiexec(2), PLAIN, "kernels", 50, env=ONE_THREAD)
    slow = document["kernels"][0]
    assert (document["ranks"], slow["launches"]) == (2, 4) and slow["seconds"] == about(0.4)
    assert slow["imbalance"] == about(4 / 3) and slow["spread"] == about(1 / 3)


@pytest.mark.any_back_end
def test_mpi_calls_have_their_sizes_and_the_pasted_commands_run(tmp_path):
    done, document = profile(tmp_path / "profile", *mpiexec(2), PLAIN, "messages", env=ONE_THREAD)
    assert done.stdout == "32 32\n" * 2
    assert {(row["call"][4:], row["bytes"], row["ranks"], row["calls"]) for row in document["mpi"]} == {
        ("Allreduce", 800, 2, 5), ("Allreduce", 4, 2, 1), ("Bcast", 3, 1, 1), ("Allgather", 56, 2, 1), ("Gather", 20, 2, 1),
        ("Sendrecv", 16, 2, 1), ("Irecv", 80, 2, 1), ("Send", 80, 2, 1), ("Wait", 0, 0, 1)}
    assert about(0.1) == document["wait_seconds"] <= document["mpi_seconds"] < document["seconds"] and "MPI_Irecv of 80 B on 2 ranks, with MPI_Wait" in done.stderr
    lines = sorted(step["line"] for step in document["next"])
    assert lines[0].startswith(f"teamtune tune --profile {tmp_path}/profile --out tuned-mpi && teamtune run tuned-mpi -- ")
    assert lines[1:] == [f"teamtune tune {name} --ranks 2 --axis bytes={sizes}" for name, sizes in [("allgather", 56), ("allreduce", "8,800"), ("gather", 20)]]
    clock.set_tick(1e-3)
    run(*lines[2].split()[1:], "--quick", "--out", tmp_path / "tuned")
    assert {entry["problem"]["bytes"] for entry in entries(tmp_path / "tuned")} == {8, 800}


def test_streams_and_arguments_are_the_programs_own(tmp_path):
    script = f'cat; echo "$1" >&2; {PLAIN} kernels 1; echo {{braces}}'
    done, document = profile(tmp_path, "sh", "-c", script, "sh", "a b;'c", input="typed\n")
    assert done.stdout == "typed\n{braces}\n" and done.stderr.startswith("a b;'c\n\nProfile of")
    pasted = shlex.split(document["next"][-1]["line"])
    assert pasted[pasted.index("--") + 1 :] == ["sh", "-c", script.replace("{braces}", "{{braces}}"), "sh", "a b;'c"]


def test_json_has_stdout_to_itself(tmp_path):
    done = run("profile", "--json", "--out", tmp_path, "--", PLAIN, "reductions", 2)
    assert json.loads(done.stdout) == json.loads((tmp_path / "profile.json").read_text()) and "total 2\n" in done.stderr


def test_memory_stops_growing_and_no_launch_is_lost(tmp_path):
    few, _ = profile(tmp_path, PLAIN, "endless", 20_000, env={**REAL_CLOCK, **ONE_THREAD})
    many, document = profile(tmp_path, PLAIN, "endless", 400_000, env={**REAL_CLOCK, **ONE_THREAD})
    assert int(many.stdout) - int(few.stdout) < 2000, "KiB"
    assert len(document["kernels"]) == 10_001 and sum(row["launches"] for row in document["kernels"]) == 400_000
    assert len(document["mpi"]) < 300 and sum(row["calls"] for row in document["mpi"]) == 400_000


def test_a_crash_leaves_what_was_gathered(tmp_path):
    done, document = profile(tmp_path, PLAIN, "crash", status=3)
    assert [(row["name"], row["launches"], row["open_at_end"]) for row in document["kernels"]] == [("before", 1, False), ("fatal", 1, True)]
    assert not document["complete"] and "the command failed (Aborted)" in done.stderr


def test_so_does_a_stop(tmp_path):
    clock.hold_after(0)
    job = start("profile", "--out", tmp_path, "--", PLAIN, "kernels", program=TEAMTUNE)
    wait_until(clock.is_held)
    job.send_signal(signal.SIGTERM)
    assert job.wait(PATIENCE) == 3 and json.loads((tmp_path / "profile.json").read_text())["kernels"][0]["name"] == "slow"


@pytest.mark.parametrize("command, env, said", [
    (["true"], None, "no Kokkos was seen"),
    ([PLAIN, "nothing"], None, "no kernel was seen"),
    ([PLAIN, "kernels"], {"KOKKOS_TOOLS_LIBS": "mine.so"}, "KOKKOS_TOOLS_LIBS loads a Kokkos tool of your own"),
    ([PLAIN, "kernels", "--kokkos-tools-libs=mine.so"], None, "loads a Kokkos tool of your own"),
    (["sh", "-c", f"v=KOKKOS_TOOLS_LIBS; env $v={BUILD}/tests/libtest_library.so {PLAIN} kernels 1 2>/dev/null"], None, "loads a tool of its own"),
    (["./absent"], None, "cannot start ./absent"),
    ([], None, "a command must follow --"),
])
def test_nothing_to_profile_is_no_success(tmp_path, command, env, said):
    assert said in refused("profile", "--out", tmp_path / "out", "--", *command, env=env)
    assert not (tmp_path / "out").exists()


def test_a_results_folder_keeps_its_report(tmp_path):
    (tmp_path / "report.html").write_text("mine")
    assert "would be overwritten" in refused("profile", "--out", tmp_path, "--", PLAIN, "kernels")
    assert (tmp_path / "report.html").read_text() == "mine"


def test_handles_that_are_pointers_pass_through_also_from_a_library_loaded_locally(tmp_path):
    (tmp_path / "other.c").write_text("""
        #include <string.h>
        struct thing { int size; } world = {3}, real = {8};
        int MPI_Init(void) { return 0; }
        int MPI_Type_size(struct thing* type, int* size) { *size = type->size; return 0; }
        int MPI_Comm_size(struct thing* comm, int* size) { *size = comm->size; return 0; }
        int MPI_Get_library_version(char* text, int* length) { strcpy(text, "Other MPI v9, and so on"); return 0; }
        int MPI_Bcast(void* data, int count, struct thing* type, int root, struct thing* comm) { return type != &real || comm != &world; }
        int work(void) { return MPI_Bcast(0, 5, &real, 0, &world); }""")
    run("-shared", "-fPIC", "other.c", "-o", "other.so", program="cc", cwd=tmp_path)
    done, document = profile(tmp_path / "out", "python3", "-c", f"import ctypes; exit(ctypes.CDLL('{tmp_path}/other.so').work())")
    assert [(row["call"], row["bytes"], row["ranks"]) for row in document["mpi"]] == [("MPI_Bcast", 40, 3)]
    assert "the program uses Other MPI v9, and this teamtune was built with" in done.stderr


def test_a_kokkos_that_knows_the_new_variable_is_not_shown_the_old(tmp_path):
    (tmp_path / "new.c").write_text("""
        #include <stdlib.h>
        int main(void) { return getenv("KOKKOS_PROFILE_LIBRARY") != 0 || getenv("KOKKOS_TOOLS_LIBS") == 0; }""")
    run("new.c", "-o", "new", program="cc", cwd=tmp_path)
    profile(tmp_path / "out", "sh", "-c", f"{tmp_path}/new && {PLAIN} kernels 1")


@pytest.mark.parametrize("ranks", [1, 2])
def test_the_packaged_program_takes_the_example_through_every_step(prefix, tmp_path, ranks):
    clock.set_tick(1e-3)
    shutil.copytree(prefix, tmp_path / "a prefix")
    packaged = {"program": tmp_path / "a prefix" / "bin" / "teamtune", "cwd": tmp_path, "env": ONE_THREAD}
    waves = [*mpiexec(ranks), str(BUILD / "examples" / "waves"), "32", "20"]
    squares = re.search(r"squares \S+", run(*waves[1:], program=waves[0], env=ONE_THREAD).stdout)[0]
    done, document = profile(tmp_path / "profile", *waves, **packaged)
    assert squares in done.stdout and document["ranks"] == ranks and by_name(document["kernels"])["advance"]["launches"] == 20

    checked = ["--quick", "--result-from", r"squares (\S+)"]
    run("tune", *checked, *axes(threads="1,2"), "--where", f"{ranks} * threads <= 2", "--out", "flags", "--", "env", "OMP_NUM_THREADS={threads}", *waves, **packaged)
    assert [entry["workload"] for entry in validate_folder(tmp_path / "flags")] == ["waves"]

    sides = ["--baseline", shlex.join(waves), "--candidate", shlex.join([*waves[:-1], "400"])]
    rows = json.loads(run("gate", *sides, "--measure", "kernels", "--filter", "advance", "--format", "json", "--budget", "20s", status=1, **packaged).stdout)["rows"]
    assert (by_name(rows)["advance"]["verdict"], by_name(rows)["advance"]["ratio"]) == ("slower", about(20))
