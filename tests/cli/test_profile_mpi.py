"""What `teamtune profile` says of MPI calls and late ranks."""

import shutil

import pytest
from profiles import about, profile
from support import *

pytestmark = pytest.mark.usefixtures("short_tick")
CALLS = BUILD / "tests" / "mpi_calls"


def on_two_ranks(folder, *arguments, program=CALLS, **options):
    return profile(folder / "profile", *mpiexec(2), program, *arguments, cwd=folder, **options)


def test_every_kind_of_call_is_counted_once_with_its_size(tmp_path):
    done, document = on_two_ranks(tmp_path, "every_kind", "file")
    rows = {(row["call"][4:], row["bytes"], row["ranks"], row["calls"]) for row in document["mpi"] if row["call"] != "MPI_Testall"}
    assert rows - {("Allreduce_c", 72, 2, 1)} == {
        ("Alltoallw", 24, 2, 1), ("Cart_create", 0, 2, 1), ("Neighbor_allgather", 32, 2, 1),
        ("Win_allocate", 0, 2, 1), ("Win_lock_all", 0, 0, 1), ("Put", 40, 0, 1), ("Rget_accumulate", 48, 0, 1), ("Wait", 0, 0, 1),
        ("Win_unlock_all", 0, 0, 1), ("Win_free", 0, 0, 1), ("File_open", 0, 2, 1), ("File_write_at_all", 56, 0, 1), ("File_close", 0, 0, 1),
        ("Send", 0, 0, 1), ("Ssend", 0, 0, 1), ("Send_init", 8, 2, 1), ("Recv_init", 8, 2, 1), ("Startall", 0, 0, 10),
        ("Type_commit", 0, 0, 2), ("Type_free", 0, 0, 2), ("Bcast", 88, 2, 1), ("Bcast", 104, 2, 1)}
    assert (("Allreduce_c", 72, 2, 1) in rows) == ("MPICH" in done.stderr)
    assert "MPI_Recv_init of 8 B on 2 ranks, with MPI_Startall and MPI_Testall" in (tmp_path / "profile" / "report.html").read_text()
    assert (tmp_path / "file").stat().st_size == 112 and document["mpi_start_seconds"] > 0


@pytest.mark.parametrize("mode, row", [
    ("barrier", "MPI_Barrier"), ("bcast", "MPI_Bcast"), ("iallreduce", "MPI_Iallreduce"),
    ("halo", "MPI_Irecv"), ("matched", "MPI_Mprobe"), ("split", "MPI_Comm_split"),
])
def test_waiting_for_a_late_rank_is_no_cost_of_the_call(tmp_path, mode, row):
    done, document = on_two_ranks(tmp_path, mode)
    call = max(document["mpi"], key=lambda call: call["late_seconds"])
    assert call["call"] == row and about(0.3) == call["late_seconds"] <= document["late_seconds"] <= document["mpi_seconds"]
    assert (call["completion_seconds"] > call["seconds"]) == row.startswith("MPI_I")
    assert document["late_ranks"] == [0] and "rank 1 waits for rank 0" in done.stderr
    for step in document["next"]:
        assert "at most" not in step["why"] or float(step["why"].split()[-1][:-2]) < 1 / (1 - call["late_seconds"] / document["seconds"])


def test_ranks_that_take_turns_at_being_late_both_wait(tmp_path):
    done, document = on_two_ranks(tmp_path, "barrier", "alternately")
    (barrier,) = document["mpi"]
    assert barrier["late_seconds"] == about(0.15) and document["late_ranks"] == [] and "take turns" in done.stderr


def test_a_wait_at_the_end_is_no_time_to_end_mpi(tmp_path):
    done, document = on_two_ranks(tmp_path, "end")
    assert "Rank 1 is done 300 ms" in done.stderr


def test_a_program_that_asks_what_its_mpi_has_gets_the_true_answer(tmp_path):
    (tmp_path / "lean.c").write_text("int MPI_Comm_size(void) { return 0; } int MPI_Barrier(void) { return 0; }")
    (tmp_path / "asks.c").write_text("""
        #include <dlfcn.h>
        int MPI_Barrier(void);
        int MPI_Bcast_c(void) __attribute__((weak));
        int main(void) { return MPI_Barrier() || MPI_Bcast_c != 0 || dlsym(0, "MPI_Send_c") != 0 || dlsym(0, "MPI_Barrier") == 0; }""")
    run("-shared", "-fPIC", "lean.c", "-o", "liblean.so", program="cc", cwd=tmp_path)
    run("-fPIE", "-pie", "asks.c", tmp_path / "liblean.so", "-ldl", "-o", "asks", program="cc", cwd=tmp_path)
    assert [row["call"] for row in profile(tmp_path / "out", tmp_path / "asks")[1]["mpi"]] == ["MPI_Barrier"]


def test_a_call_that_is_slow_on_every_rank_is_worth_tuning(tmp_path):
    _, document = on_two_ranks(tmp_path, "large")
    (reduction,) = document["mpi"]
    assert (reduction["late_seconds"], reduction["cost_seconds"]) == (pytest.approx(0, abs=1e-6), about(0.3))
    assert document["next"][0]["line"] == "teamtune tune allreduce --ranks 2 --axis bytes=8388608"


@pytest.mark.parametrize("program, env", [(CALLS, preloaded("other_tool")), (BUILD / "tests" / "mpi_calls_with_tool", None), (BUILD / "tests" / "mpi_calls_beside_tool", None)])
def test_another_tool_that_wraps_mpi_sees_each_call_and_so_do_we(tmp_path, program, env):
    done, document = on_two_ranks(tmp_path, "barrier", program=program, env=env)
    assert done.stdout == "the other tool saw 10 barriers\n" * 2
    assert [(row["call"], row["calls"]) for row in document["mpi"]] == [("MPI_Barrier", 10)]


@pytest.mark.parametrize("binding, request_type", [("include 'mpif.h'", "integer"), ("use mpi_f08", "type(MPI_Request)")])
def test_fortran_calls_are_counted_once(tmp_path, binding, request_type):
    compiler = shutil.which(mpiexec(2)[0].replace("mpiexec", "mpifort"))
    wrapped = {"OMPI_FC": "gfortran", "MPICH_FC": "gfortran"}
    (tmp_path / "empty.f90").write_text(f"program empty\n{binding}\nend\n")
    if not compiler or run("empty.f90", program=compiler, cwd=tmp_path, env=wrapped, status=None).returncode != 0:
        pytest.skip("this MPI has no such binding for the gfortran here")
    (tmp_path / "calls.f90").write_text(f"""program calls
        {binding}
        {request_type} :: request
        integer :: error, step
        double precision :: given(3) = 1, total(3)
        call MPI_Init(error)
        do step = 1, 4
          call MPI_Allreduce(given, total, 3, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, error)
          call MPI_Ibarrier(MPI_COMM_WORLD, request, error)
          call MPI_Wait(request, MPI_STATUS_IGNORE, error)
        end do
        call MPI_Finalize(error)
        end""")
    run("calls.f90", "-o", "calls", program=compiler, cwd=tmp_path, env=wrapped)
    done, document = on_two_ranks(tmp_path, program="./calls")
    assert {(row["call"], row["bytes"], row["calls"]) for row in document["mpi"]} == {("MPI_Allreduce", 24, 4), ("MPI_Ibarrier", 0, 4), ("MPI_Wait", 0, 4)}
    assert "MPI_Ibarrier on 2 ranks, with MPI_Wait" in done.stderr
