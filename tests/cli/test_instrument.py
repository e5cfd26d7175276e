"""A program in plain Kokkos, built with teamtune::instrument."""

import re
import shutil

import pytest
from sites import *

UNEDITED = BUILD / "tests" / "unedited"
INSTRUMENTED = BUILD / "tests" / "instrumented"
FLAT = {"launch_form": "flat", "launch_items": "auto", "launch_schedule": "static", "launch_block": 128}


def tuned(folder, *command, options=("--quick",), **settings):
    return tune(folder, *command, options=options, program=INSTRUMENTED, **settings)


def swept(folder, *command):
    return run("sweep", "--quick", "--out", folder, "--", INSTRUMENTED, *command)


def walking(folder, but=()):
    """The folder's table with a walk for each range."""
    table = json.loads((folder / "table.json").read_text())
    for entry in table["entries"]:
        if "league" not in entry["problem"] and entry["workload"] not in but:
            entry["best"] = FLAT
    (folder / "walking.json").write_text(json.dumps(table))
    return folder / "walking.json"


def kernels(folder, program, mode, table=None):
    run("profile", "--out", folder, "--", program, mode, env={"TEAMTUNE_TABLE": table and str(table)})
    return {kernel["name"]: kernel["launches"] for kernel in json.loads((folder / "profile.json").read_text())["kernels"]}


@pytest.mark.any_back_end
@pytest.mark.parametrize("mode, count, unwalked", [("loops", 11, []), ("reductions", 12, ["sealed", "location"])])
def test_every_overload_is_a_site_and_right_in_every_form_under_its_own_name(tmp_path, mode, count, unwalked):
    before = plain(mode, program=UNEDITED)
    assert plain(mode, program=INSTRUMENTED) == before and swept(tmp_path, mode).stdout.startswith(before)
    names = [entry["workload"] for entry in validate_folder(tmp_path)]
    assert len(set(names)) == count and {line["status"] for line in measurements(tmp_path)} <= {"ok", "skipped"}
    walked = {line["workload"] for line in measurements(tmp_path, "ok") if line["config"].get("launch_form") == "flat"}
    assert walked == set(names) - {"teams", *unwalked}

    table = walking(tmp_path, but=unwalked)
    assert plain(mode, program=INSTRUMENTED, table=table, env={"TEAMTUNE_STRICT": "1"}) == before
    seen = kernels(tmp_path / "plain", UNEDITED, mode)
    assert set(names) <= seen.keys()
    assert kernels(tmp_path / "untuned", INSTRUMENTED, mode) == kernels(tmp_path / "tuned", INSTRUMENTED, mode, table) == seen


def test_scans_graphs_and_kokkoss_own_kernels_run_as_before(tmp_path):
    assert tuned(tmp_path, "others").stdout.startswith(plain("others", program=UNEDITED))
    assert labels(tmp_path) == ["host"]


@pytest.mark.any_back_end
def test_random_ranges_have_each_cell_once_in_every_walk():
    assert run(program=BUILD / "tests" / "walks").stdout == "right=600\n"


@pytest.mark.any_back_end
def test_a_walk_is_right_past_two_to_the_31_cells(tmp_path):
    tuned(tmp_path, "cells", 64, 64, options=["--quick", *axes(launch_form="flat")])
    rows, columns = 2**16 + 1, 2**15 + 3
    expected = rows * columns + columns * rows * (rows - 1) // 2 + 3 * rows * columns * (columns - 1) // 2
    assert plain("cells", rows, columns, program=INSTRUMENTED, table=walking(tmp_path)) == f"sum {expected}\n"


@pytest.mark.any_back_end
@pytest.mark.parametrize("mode, expected", [("nested_views", 1), ("members", 4), ("empty_views", 1)])
def test_outputs_are_found_through_views_of_views_members_scatter_views_and_pools(tmp_path, mode, expected):
    said = swept(tmp_path, mode).stdout
    assert said.startswith(plain(mode, program=UNEDITED)) and "not tuned" not in said
    assert len(entries(tmp_path)) == expected and {line["status"] for line in measurements(tmp_path)} <= {"ok", "skipped"}
    for entry in entries(tmp_path):
        lines = [line for line in measurements(tmp_path) if line["workload"] == entry["workload"]]
        assert any("other random numbers" in line.get("reason", "") for line in lines) == (entry["workload"] == "draw")
        assert entry["workload"] == "draw" or sum(line["status"] == "ok" for line in lines) > 10


@pytest.mark.parametrize("launches", [1, 6])
def test_views_behind_references_are_learnt(tmp_path, launches):
    assert tuned(tmp_path, "far_views", launches).stdout.startswith(plain("far_views", launches, program=UNEDITED))
    assert labels(tmp_path) == ["by reference"] and not measurements(tmp_path, "wrong")


def test_a_pool_behind_a_reference_keeps_each_threads_items_though_nothing_is_drawn(tmp_path):
    swept(tmp_path, "far_pool")
    assert len(measurements(tmp_path, "ok")) == 1 and any("other random numbers" in line["reason"] for line in measurements(tmp_path, "skipped"))


def test_a_tile_that_kokkos_would_run_past_a_bound_is_never_used(tmp_path):
    run("sweep", "ghosts", "--quick", *axes(tile_0="16,64", tile_1=8), "--out", tmp_path, "--", INSTRUMENTED, "ghosts", 66)
    assert not measurements(tmp_path, "wrong") and any("past the upper bound" in line["reason"] for line in measurements(tmp_path, "skipped"))
    # The answer for 68 rows is right there, and is remembered for boxes of a like size.
    table = with_winners(tmp_path, lambda entry: {"tile_0": 64, "tile_1": 8})
    assert plain("ghosts", 68, 66, program=INSTRUMENTED, table=table) == plain("ghosts", 68, 66, program=UNEDITED)


def test_a_static_object_may_launch_as_it_dies(tmp_path):
    before = plain(program=UNEDITED)
    assert tuned(tmp_path).stdout.startswith(before) and labels(tmp_path) == ["lifelong"]
    assert plain(program=INSTRUMENTED, table=walking(tmp_path)) == before


def test_a_kernel_that_only_rewrites_is_tuned_and_one_that_writes_nothing_is_not(tmp_path):
    said = tuned(tmp_path, "rewrites").stdout
    assert labels(tmp_path) == ["copy again"] and "site 'never': a launch left its outputs as it found them" in said


def test_a_program_keeps_its_own_allocation_callback(tmp_path):
    assert tuned(tmp_path, "counted").stdout.startswith("allocations 1\n") and labels(tmp_path) == ["counted"]


def test_a_kernel_that_writes_other_memory_is_left_alone_with_the_reason(tmp_path):
    said = tuned(tmp_path, "foreign").stdout
    assert said.startswith(plain("foreign", program=UNEDITED)) and labels(tmp_path) == ["a View"]
    assert re.search(r"'only a vector': .*Kokkos has not allocated", said) and re.search(r"a vector too.*\n  not tuned: .*went another way", said)


@pytest.mark.parametrize("label", ["loop", ""])
def test_kernels_that_share_a_label_or_have_none_get_their_own_entries(tmp_path, label):
    tuned(tmp_path, "wrapped", label)
    found = validate_folder(tmp_path)
    assert len({entry["workload"] for entry in found}) == 1 and len({entry["problem"]["kernel"] for entry in found}) == 3
    assert len({entry["facts"]["kernel"] for entry in found}) == 3
    checked = run("check", tmp_path, "--quick", "--out", tmp_path / "check", "--", INSTRUMENTED, "wrapped", label).stdout
    assert "3 holds" in checked


def test_an_entry_survives_a_build_elsewhere_and_not_a_lambda_above(tmp_path):
    (command,) = [entry["command"] for entry in json.loads((BUILD / "compile_commands.json").read_text()) if entry["file"].endswith("apply/kinds.cpp")]
    link = run("-t", "commands", "-s", "tests/apply_kinds", program="ninja", cwd=BUILD).stdout

    def built(name, flag):
        folder = tmp_path / name
        shutil.copytree(ROOT / "tests", folder, ignore=lambda _, names: [name for name in names if name in ("cli", "released")])
        (folder / "main.cpp").write_text('#include "instrumented/program.cpp"\nint main(int c, char** v) { Kokkos::ScopeGuard k(c, v); unedited::wrapped({"loop"}); }')
        compiler, flags = command.split(" -o ")[0].split(" -", 1)
        run("-c", f"{compiler} -I{ROOT}/include/teamtune/instrument -{flags} {flag} -O0 -c {folder}/main.cpp -o {folder}/main.o", program="sh")
        run("-c", re.sub(r"\S+/kinds.cpp.o", f"{folder}/main.o", link).replace("-o tests/apply_kinds", f"-o {folder}/program"), program="sh", cwd=BUILD)
        return folder / "program"

    tune(tmp_path / "t", program=built("first", ""))
    # A form that no kernel has shows by its warning that the entry was taken to be for this one.
    table = with_winners(tmp_path / "t", lambda entry: {"launch_form": "light"})
    before = plain(program=built("elsewhere", ""), table=table, warning="not compiled for launch_form=light")
    edited = run(program=built("edited", "-DWITH_A_LAMBDA_ABOVE"), env={"TEAMTUNE_TABLE": str(table)})
    # The new lambda has the old one's name, and the old one a new name.
    assert edited.stdout == before and re.findall(r"since its entry (.*? kernel)", edited.stderr) == ["was made for another kernel", "may be for another kernel"]


def test_a_hot_kernel_that_comes_last_is_not_starved_and_cold_ones_say_why(tmp_path):
    clock.set_tick(1e-6)
    done = tuned(tmp_path, "shares", 60, options=["--quick", "--budget", "5s"])
    hot = [line for line in measurements(tmp_path, "ok") if line["workload"] == "hot"]
    assert len(hot) >= 8 and re.search(r"measuring hot size=64 \(\d+ of \d+, with 9\d\.\d% of the kernels' time\)", done.stderr)
    (note,) = [line for line in done.stdout.splitlines() if "takes under 0.05%" in line]
    assert note.count("'cold ") + len(labels(tmp_path)) == 61 and len(labels(tmp_path)) == 32


def test_forced_simd_is_timed_but_wins_only_when_it_is_opened(tmp_path):
    simd = {"launch_form": "simd", "launch_order": "own", "launch_items": "auto", "launch_schedule": "static"}

    def facts(folder):
        (line,) = [line for line in measurements(folder, "ok") if line["config"] == simd]
        return line["facts"]

    only = ["--quick", *axes(launch_form="simd")]
    tuned(tmp_path / "closed", "neighbours", options=only)
    tuned(tmp_path / "open", "neighbours", options=[*only, "--simd-safe"])
    assert "--simd-safe" in facts(tmp_path / "closed")["needs"] and "needs" not in facts(tmp_path / "open")
    before = plain("neighbours", program=INSTRUMENTED, table=with_winners(tmp_path / "closed", lambda entry: simd), warning="forces SIMD")
    opened = with_winners(tmp_path / "open", lambda entry: entry["facts"].update(facts(tmp_path / "open")) or simd)
    assert plain("neighbours", program=INSTRUMENTED, table=opened) == before


def test_ranks_tune_an_instrumented_program_together(tmp_path):
    run("tune", "--quick", "--out", tmp_path, "--", *mpiexec(2), INSTRUMENTED, "wrapped", "loop", env=ONE_THREAD)
    assert len(entries(tmp_path)) == 3


def test_a_program_that_is_not_instrumented_is_told_how(tmp_path):
    said = tune(tmp_path, "loops", program=UNEDITED, status=2).stderr
    assert Path(re.search(r"-DCMAKE_PROJECT_INCLUDE=(\S+),", said)[1]).exists()
