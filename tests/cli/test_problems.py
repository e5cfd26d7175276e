"""What a workload can say about its problem: its default, what it found and read, and its need for MPI."""

import pytest
from support import *

ONE_POLICY = axes(team_size="auto")


def sweep(folder, *arguments, **options):
    return run("sweep", *arguments, "--quick", "--out", folder / "out", program=TEST_WORKLOADS, cwd=folder, **options)


def check(folder, status=0):
    arguments = ["check", "out", "--quick", "--challengers", "0"]
    return run(*arguments, program=TEST_WORKLOADS, cwd=folder, status=status).stdout


def outcomes(folder, axis):
    return {line["config"][axis]: line["status"] for line in measurements(folder / "out")}


def test_a_stated_default_is_what_the_speedup_is_over(tmp_path):
    sweep(tmp_path, "hand_set", *axes(stated="early,late"))
    found = validate_folder(tmp_path / "out")
    assert [(e["default"]["team_size"], e["default"]["vector_length"]) for e in found] == [(2, 8), (1, 8)]
    assert all(entry["speedup"] >= 1 and "variants" not in entry for entry in found)
    # Two problems, with two team sizes of two variants, once each.
    assert len(measurements(tmp_path / "out", "ok")) == 8
    assert "did you mean 'team_size'" in sweep(tmp_path, "hand_set", *axes(stated="misspelt"), status=2).stderr


@pytest.mark.parametrize("ranks", [[], ["--ranks", 2]])
def test_an_edited_input_is_a_new_problem(tmp_path, ranks):
    def set_ups(text):
        (tmp_path / "in.deck").write_text(text)
        return "] 0%" in (done := sweep(tmp_path, "deck", *axes(fault="none"), *ranks)).stderr, done.stdout.count("deck file=in.deck atoms=")

    assert [set_ups(text) for text in ("5 a", "5 a", "5 b", "6 b")] == [(True, 1), (False, 1), (True, 1), (True, 1)]
    found = validate_folder(tmp_path / "out")
    assert [entry["problem"]["atoms"] for entry in found] == [5, 5, 6] and len(measurements(tmp_path / "out")) == 3
    assert json.loads(run("lookup", tmp_path / "out", "deck", "atoms=6", "--json", "--any-machine").stdout)["problem"] == found[2]["problem"]

    assert set_ups("5 a") == (True, 1) and len(measurements(tmp_path / "out")) == 3
    assert set_ups("5 a") == (False, 1)
    assert json.loads(run("lookup", tmp_path / "out", "deck", "file=in.deck", "--json", "--any-machine").stdout)["problem"] == found[0]["problem"]


@pytest.mark.parametrize("moment", ["after_the_plan", "in_the_set_up"])
def test_an_input_that_is_edited_during_the_command_is_not_measured_as_the_old_one(tmp_path, moment):
    (tmp_path / "in.deck").write_text("7")
    assert "in.deck has changed" in sweep(tmp_path, "edited_deck", *axes(edited=moment), status=2).stderr
    sweep(tmp_path, "edited_deck", *axes(edited=moment))
    assert [entry["problem"]["atoms"] for entry in entries(tmp_path / "out")] == [50]


def test_check_tells_an_edited_input(tmp_path):
    (tmp_path / "in.deck").write_text("5 a")
    sweep(tmp_path, "deck")
    assert outcomes(tmp_path, "fault") == {"none": "ok", "segfault": "crashed"}
    assert check(tmp_path).startswith("holds    deck file=in.deck")
    (tmp_path / "in.deck").write_text("5 b")
    assert "input has changed" in check(tmp_path, status=1)
    (tmp_path / "in.deck").unlink()
    assert "cannot read in.deck" in sweep(tmp_path, "deck", status=2).stderr and len(entries(tmp_path / "out")) == 1


def test_a_matrix_with_other_values_is_another_problem(tmp_path):
    command = ["spmv", "--quick", *axes(matrix="a.mtx", lanes=1, block=2), "--out", "out"]
    for value in (1, 2):
        (tmp_path / "a.mtx").write_text(f"%%MatrixMarket matrix coordinate real general\n2 2 1\n1 1 {value}\n")
        if value == 2:
            assert "input has changed" in run("check", "out", "--quick", cwd=tmp_path, status=1).stdout
        run("tune", *command, cwd=tmp_path)
    assert len(entries(tmp_path / "out")) == 2


def test_a_rebuilt_shared_library_is_another_build(tmp_path):
    sweep(tmp_path, "fractions")
    rebuilt = {"LD_LIBRARY_PATH": f"{BUILD / 'tests' / 'rebuilt'}:{os.environ.get('LD_LIBRARY_PATH', '')}"}
    assert "whose build is" in sweep(tmp_path, "fractions", env=rebuilt, status=2).stderr
    assert "already in" in sweep(tmp_path, "fractions").stderr


@pytest.mark.parametrize("ranks", [[], ["--ranks", 2]])
def test_a_crash_in_the_factory_blames_its_config(tmp_path, ranks):
    sweep(tmp_path, "bad_factory", *ONE_POLICY, *ranks)
    assert outcomes(tmp_path, "fault") == {"none": "ok", "segfault": "crashed", "exit": "crashed", "killed": "crashed", "last": "ok"}
    assert sorted(file.name for file in (tmp_path / "out").iterdir()) == ["journal.jsonl", "report.html", "results.json", "table.json"]


def test_a_nan_is_right_only_where_the_reference_has_one_and_it_was_written(tmp_path):
    sweep(tmp_path, "copy_nan")
    assert outcomes(tmp_path, "form") == {"copies_it": "ok", "leaves_it": "wrong", "zeroes_it": "wrong"}


def test_large_elements_excuse_a_small_one_only_the_rounding_that_they_show(tmp_path):
    sweep(tmp_path, "long_output")
    assert [line["config"] for line in measurements(tmp_path / "out", "ok")] == [{"error": 5e-8, "rounding": 2e-8}]
    assert len(measurements(tmp_path / "out", "wrong")) == 3


def test_errors_in_another_layout_apply_to_the_same_indices(tmp_path):
    sweep(tmp_path, "errors_by_columns")
    assert outcomes(tmp_path, "column") == {1: "ok", 2: "wrong"}


def test_shapes_with_fractions_and_negatives_survive_check(tmp_path):
    sweep(tmp_path, "fractions")
    assert "holds    fractions density=0.5 shift=-2" in check(tmp_path)
    assert "density=0.25" in sweep(tmp_path, "fractions", *axes(density=0.25)).stdout


def test_a_kernel_with_mpi_runs_each_problem_on_all_ranks(tmp_path):
    sweep(tmp_path, "global_sum", *ONE_POLICY, *axes(ranks="1,2", fault="none,idle,skip,segfault"))
    assert [(e["problem"]["world"], e["problem"]["cells"]) for e in validate_folder(tmp_path / "out")] == [(1, 3), (1, 5), (2, 3), (2, 5)]
    assert outcomes(tmp_path, "fault") == {"none": "ok", "idle": "wrong", "skip": "skipped", "segfault": "crashed"}
    assert measurements(tmp_path / "out", "wrong")[-1]["reason"].startswith("on rank 1: 5 of 5")


def test_a_kernel_that_throws_on_one_rank_is_skipped_on_all(tmp_path):
    run_on_ranks(2, "sweep", "global_sum", "--quick", *ONE_POLICY, *axes(fault="throw"), "--out", tmp_path / "out", program=TEST_WORKLOADS)
    assert outcomes(tmp_path, "fault") == {"none": "ok", "throw": "skipped"}


def test_a_workload_that_has_not_asked_for_mpi(tmp_path):
    assert "add .uses_mpi()" in sweep(tmp_path, "forgets_to_ask", status=2).stderr
    done = sweep(tmp_path, "starts_mpi_itself", *ONE_POLICY, "--ranks", 2)
    assert "starts MPI itself" in done.stderr
    assert sorted((e["problem"]["cells"], e["problem"]["world"]) for e in entries(tmp_path / "out")) == [(3, 1), (5, 1), (7, 1)]


def test_a_file_is_parsed_once_for_all_the_processes_of_a_command(tmp_path):
    def sums(out):
        done = run("tune", "parses_once", "--out", tmp_path / out, program=TEST_WORKLOADS, cwd=tmp_path)
        assert "confirming in process 2" in done.stderr
        return sorted(entry["problem"]["sum"] for entry in entries(tmp_path / out))

    (tmp_path / "in.deck").write_text("1")
    assert sums("first") == [13, 1001001]
    (tmp_path / "in.deck").write_text("2")
    assert sums("second") == [17, 1002002]
    assert (tmp_path / "in.deck.log").read_text().split() == ["3", "1000"] * 2


def test_the_plan_is_made_once(tmp_path):
    sweep(tmp_path, "counts_plans", "--ranks", 2, env={"PLAN_LOG": str(tmp_path / "log")})
    run_on_ranks(2, "sweep", "counts_plans", "--quick", program=TEST_WORKLOADS, cwd=tmp_path, env={"PLAN_LOG": str(tmp_path / "log")})
    assert (tmp_path / "log").read_text() == "planned\n" * 2
