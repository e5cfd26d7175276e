import pytest
from support import *

EXCHANGES = BUILD / "tests" / "exchanges"
VARIANTS = ["blocking", "nonblocking_wait", "nonblocking_test", "persistent_wait", "persistent_test", "persistent_strict", "partitioned", "irecv_send"]


def tune(folder, *arguments, command="sweep", options=("--quick",), ranks=2, program=EXCHANGES, **more):
    return run(command, *options, "--out", folder, "--", *mpiexec(ranks), program, *arguments, env=ONE_THREAD, **more)


def with_table(folder, *arguments, ranks=2, env=None):
    return run("run", folder, "--", *mpiexec(ranks), EXCHANGES, *arguments, env={**ONE_THREAD, **(env or {})}).stdout


def crown(source, folder, *variants):
    """A copy of the table in which each entry has the next of these as its winner."""
    table = json.loads((source / "table.json").read_text())
    for entry, variant in zip(table["entries"], variants * len(table["entries"])):
        entry["best"] = {"variant": variant, "partitions": 4} if variant == "partitioned" else {"variant": variant}
    (folder / "table.json").write_text(json.dumps(table))
    return folder


def statuses(folder):
    return {line["config"]["variant"]: line["status"] for line in measurements(folder)}


@pytest.fixture(scope="module")
def tuned(tmp_path_factory):
    folders = {mode: tmp_path_factory.mktemp(mode) for mode in ("ring", "short", "swapping", "sum")}
    for mode, folder in folders.items():
        assert "wrong=0" in tune(folder, mode, 30).stdout
    return folders


def test_each_size_is_tuned_on_the_real_neighbours(tuned):
    found = validate_folder(tuned["ring"])
    assert [(entry["workload"], entry["problem"]) for entry in found] == [("ring", {"ranks": 2, "bytes": size}) for size in (64, 2048, 65536)]
    assert {entry["default"]["variant"] for entry in found} == {"nonblocking_wait"}
    ran = {variant for variant, status in statuses(tuned["ring"]).items() if status == "ok"}
    assert ran | {"partitioned"} == set(VARIANTS) - {"blocking", "persistent_strict"}


def test_what_would_not_be_safe_is_skipped(tuned):
    reasons = {(mode, line["config"]["variant"]): line["reason"] for mode, folder in tuned.items() for line in measurements(folder, "skipped")}
    assert "could deadlock" in reasons["ring", "blocking"]
    assert ("short", "partitioned") in reasons and ("sum", "irecv_send") in reasons
    assert statuses(tuned["swapping"])["blocking"] == statuses(tuned["sum"])["blocking"] == "ok"


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("mode", ["ring", "short", "sum"])
def test_any_winner_gives_the_right_data_as_sizes_and_buffers_change(tuned, tmp_path, mode, variant):
    expected = variant if statuses(tuned[mode])[variant] == "ok" else "nonblocking_wait"
    assert with_table(crown(tuned[mode], tmp_path, variant), mode, 30).startswith(f"{expected} wrong=0 ")


def test_all_ranks_move_to_the_next_entry_though_one_sees_no_change(tuned, tmp_path):
    table = crown(tuned["ring"], tmp_path, "partitioned", "irecv_send", "persistent_test")
    assert "irecv_send" in (said := with_table(table, "ring", 21, ranks=3)) and "persistent_test wrong=0" in said


def test_requests_are_kept_for_buffers_that_swap(tuned, tmp_path):
    # One for each buffer, and one for the check.
    assert with_table(crown(tuned["swapping"], tmp_path, "persistent_wait"), "swapping", 1000) == "persistent_wait wrong=0 send_inits=3\n"


@pytest.fixture(scope="module")
def scan(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scan")
    tune(folder, "scan:4", 2)
    return folder


@pytest.fixture
def mpich_scan(scan):
    """For tests that do not depend on the library, since Open MPI takes a second to launch."""
    if "MPICH" not in entries(scan)[0]["machine"]["mpi"]:
        pytest.skip("this runs on MPICH")
    return scan


def staged(table, mode, steps, ranks=2, spoilt=None):
    """The variants and the count of wrong steps, the warnings, and the number of checks."""
    done = run("run", table, "--", *mpiexec(ranks), EXCHANGES, mode, steps, env={**ONE_THREAD, **({"SPOILT": spoilt} if spoilt else {})})
    warnings = [line for line in done.stderr.splitlines() if "its default" in line]
    return done.stdout.split(" send_inits")[0], warnings, int(done.stderr.split("checks=")[1].split()[0])


FALLBACKS = [("shift", "persistent_wait"), ("allreduce", "blocking"), ("scan", "blocking")]


@pytest.mark.parametrize(("call", "variant"), FALLBACKS)
def test_a_variant_carries_over_to_other_ranks_and_sizes_with_one_check_for_each(mpich_scan, tmp_path, call, variant):
    assert staged(crown(mpich_scan, tmp_path, variant), f"{call}:5,700", 100, ranks=3) == (f"{variant} wrong=0", [], 2)


@pytest.mark.parametrize(("call", "variant"), FALLBACKS)
def test_a_variant_that_is_wrong_at_a_later_size_never_runs_at_it(mpich_scan, tmp_path, call, variant):
    said, (warning,), checks = staged(crown(mpich_scan, tmp_path, variant), f"{call}:4,9", 80, spoilt="9")
    assert said.endswith(" wrong=0") and checks == 2 and f"{variant} is wrong here, with 2 ranks and 72 bytes" in warning


def test_another_operation_on_the_same_bytes_is_checked_too(scan, tmp_path):
    said, (warning,), _ = staged(crown(scan, tmp_path, "blocking"), "maximum:4", 30, spoilt="maximum")
    assert said == "blocking nonblocking_wait wrong=0" and "is wrong here" in warning


@pytest.mark.parametrize(("call", "variant"), FALLBACKS[:2])
def test_checks_stay_few_when_every_step_has_another_size(mpich_scan, tmp_path, call, variant):
    said, _, checks = staged(crown(mpich_scan, tmp_path, variant), f"{call}:", 600, spoilt="500")
    assert said.endswith(" wrong=0") and 10 <= checks <= 22


def test_a_persistent_collective_that_could_abort_runs_only_as_it_was_tuned(scan, tmp_path):
    passed = [line for line in measurements(scan, "ok") if line["config"]["variant"] == "persistent_wait"]
    if not passed:
        pytest.skip("this library has no persistent scan")
    table = json.loads((crown(scan, tmp_path, "persistent_wait") / "table.json").read_text())
    table["entries"][0]["facts"] = passed[0]["facts"]
    (tmp_path / "table.json").write_text(json.dumps(table))
    assert staged(tmp_path, "scan:4", 5) == ("persistent_wait wrong=0", [], 1)
    for mode, ranks in [("scan:5", 2), ("scan:4", 1)]:
        said, (warning,), checks = staged(tmp_path, mode, 5, ranks)
        assert (said, checks) == ("nonblocking_wait wrong=0", 0) and "not tuned with these ranks and arguments" in warning


def test_entries_for_another_library_give_one_warning(mpich_scan, tmp_path):
    table = json.loads((crown(mpich_scan, tmp_path, "blocking") / "table.json").read_text())
    table["machines"][0]["mpi"] = "Other 1"
    (tmp_path / "table.json").write_text(json.dumps(table))
    said, (warning,), _ = staged(tmp_path, "scan:4", 40)
    assert said == "nonblocking_wait wrong=0" and "none of its entries" in warning


@pytest.mark.parametrize(("ranks", "size", "expected"), [(2, 32, "persistent_wait"), (2, 40, "blocking"), (1, 32, "blocking")])
def test_calls_made_by_hand_get_a_variant_only_where_it_was_tuned(mpich_scan, tmp_path, ranks, size, expected):
    done = run("run", crown(mpich_scan, tmp_path, "persistent_wait"), "--", *mpiexec(ranks), EXCHANGES, "by_hand", size, env=ONE_THREAD)
    assert done.stdout.startswith(f"{expected} wrong=0 ") and done.stderr.count("was checked only with") == (expected == "blocking")


def test_bitwise_leaves_collectives_alone(tmp_path):
    assert "which --bitwise rules out" in tune(tmp_path, "sum", 3, options=["--quick", "--bitwise"], status=3).stdout
    assert not measurements(tmp_path)


def test_only_rank_0_needs_the_table(tuned, tmp_path):
    table = crown(tuned["sum"], tmp_path, "blocking")
    launcher, *flags = mpiexec(1)
    one = [EXCHANGES, "sum", 12]
    assert run(*flags, "env", f"TEAMTUNE_TABLE={table}", *one, ":", *flags, *one, program=launcher).stdout.startswith("blocking wrong=0")


def test_the_default_is_the_users(tmp_path):
    assert run_on_ranks(2, "ring", 30, "irecv_send", program=EXCHANGES).stdout.startswith("irecv_send wrong=0")
    tune(tmp_path, "swapping", 4, "irecv_send", command="tune", options=())
    (entry,) = validate_folder(tmp_path)
    assert entry["default"] == {"variant": "irecv_send"} and entry["processes"] >= 3
    checked = run("check", tmp_path, "--quick", "--out", tmp_path / "check", "--", *mpiexec(2), EXCHANGES, "swapping", 4, "irecv_send", env=ONE_THREAD)
    assert "holds" in checked.stdout


@pytest.mark.any_back_end
@pytest.mark.parametrize("buffers", [None, "staged"])
def test_what_mpi_reads_or_leaves_alone_in_an_incoming_view_is_kept(buffers):
    env = {**ONE_THREAD, "TEAMTUNE_MPI_BUFFERS": buffers}
    assert " wrong=0 " in run_on_ranks(2, "partly_written", 3, program=EXCHANGES, env=env).stdout


def test_errors_reach_every_rank(tmp_path):
    assert run_on_ranks(2, "sum", 1, "irecv_send", program=EXCHANGES).stdout.count("cannot have irecv_send as its default") == 2
    assert "did you mean 'blocking'" in run_on_ranks(1, "sum", 1, "blokking", program=EXCHANGES).stdout
    (tmp_path / "table.json").write_text("{")
    env = {"TEAMTUNE_TABLE": str(tmp_path), "TEAMTUNE_STRICT": "1"}
    for mode in ("sum", "by_hand"):
        assert run_on_ranks(2, mode, 1, program=EXCHANGES, env=env).stdout.count("refused: ") == 2


def test_ranks_that_share_a_cpu_are_warned_of(tuned, tmp_path):
    cpu = min(os.sched_getaffinity(0))
    done = run("tune", "--quick", "--out", tmp_path, "--", *mpiexec(2), "taskset", "-c", cpu, EXCHANGES, "swapping", 4, env=ONE_THREAD)
    assert "more ranks than CPUs" in done.stdout + done.stderr
    assert [entries(folder)[0]["machine"]["oversubscribed"] for folder in (tmp_path, tuned["swapping"])] == ["yes", "no"]


def test_a_bare_pointer_is_never_run_twice(tmp_path):
    said = tune(tmp_path, "bare", 12, status=3).stdout
    assert "wrong=0" in said and "bare pointer" in said


def test_a_wrong_variant_and_a_crash_on_another_rank_are_blamed(tmp_path):
    assert "wrong=0" in tune(tmp_path, "faulty", 4).stdout
    found = statuses(tmp_path)
    assert (found["persistent_wait"], found["nonblocking_test"], found["irecv_send"]) == ("wrong", "crashed", "ok")


def test_no_kernel_is_blamed_for_what_the_tuning_of_an_exchange_shows(tmp_path):
    tune(tmp_path, "kernel", 5)
    assert [entry["workload"] for entry in entries(tmp_path)] == ["add_one", "views"]


def test_kernels_and_exchanges_share_a_folder(tmp_path):
    assert "wrong=0" in tune(tmp_path, "kernel", 5, options=("views", "--quick")).stdout
    assert "wrong=0" in tune(tmp_path, "kernel", 5).stdout
    assert {entry["workload"]: "ranks" in entry["machine"] for entry in validate_folder(tmp_path)} == {"views": True, "add_one": False}
    assert "wrong=0" in with_table(tmp_path, "kernel", 5)


@pytest.mark.any_back_end
def test_the_example_gives_one_answer_plain_tuning_and_tuned(tmp_path):
    halo = BUILD / "examples" / "halo"
    outputs = [run_on_ranks(2, 16, 50, program=halo, env=ONE_THREAD), tune(tmp_path, 16, 50, program=halo)]
    outputs.append(run("run", tmp_path, "--", *mpiexec(2), halo, 16, 50, env=ONE_THREAD))
    assert len({done.stdout.split(",")[0] for done in outputs}) == 1
    assert f", {entries(tmp_path)[0]['best']['variant']}," in outputs[-1].stdout
