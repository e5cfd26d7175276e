"""RangePolicy, MDRangePolicy and calls, from the sweep to the application."""

import html
import itertools
import re

import pytest
from support import *

ALL_AUTO = {"schedule": "static", "chunk_size": "auto", "occupancy": "auto", "launch_bounds": "none"}


def sweep(folder, *arguments, command="sweep", program=TEST_WORKLOADS):
    run(command, *arguments, "--quick", "--out", folder, program=program)
    assert {line["status"] for line in measurements(folder)} <= {"ok", "skipped"}
    return validate_folder(folder)


def configs(folder, *names, **problem):
    lines = [line for line in measurements(folder, "ok") if problem.items() <= line["problem"].items() and names[0] in line["config"]]
    return {tuple(line["config"][name] for name in names) for line in lines}


def test_a_range_visits_each_index_once_under_every_schedule_and_chunk(tmp_path):
    assert [entry["default"] for entry in sweep(tmp_path, "range_visits")] == [ALL_AUTO] * 2
    chunks = ("auto", 1, 4, 16, 64, 256, 1024, 4096, 16384)
    assert configs(tmp_path, "schedule", "chunk_size", count=20011) == {(s, c) for s in ("static", "dynamic") for c in chunks}


def test_a_cpu_ignores_what_only_a_gpu_has(tmp_path):
    sweep(tmp_path, "range_visits", "bounded_peak", *axes(count=9, chunk_size=2, schedule="dynamic", occupancy=50, launch_bounds="64x1", team_size=2))
    reasons = {(line["workload"], line["reason"].split(";")[0]) for line in measurements(tmp_path, "skipped")}
    assert reasons == {("range_visits", "OpenMP ignores launch_bounds"), ("bounded_peak", "OpenMP ignores launch bounds")}
    assert len(measurements(tmp_path, "ok")) == 4


def test_the_users_own_policy_is_the_default(tmp_path):
    reduction, tiled = sweep(tmp_path, "range_own_policy", "tile_own_policy")
    assert reduction["default"] == {**ALL_AUTO, "schedule": "dynamic", "chunk_size": 8, "launch_bounds": "128x2"}
    assert tiled["default"] == {"tile_0": 5, "tile_1": 3}
    assert reduction["speedup"] >= 1 and tiled["speedup"] >= 1
    assert "Rank<2, Kokkos::Iterate::Left, Kokkos::Iterate::Left>>({0, 0}, {50, 33}, {" in tiled["facts"]["cpp"]


@pytest.mark.parametrize("rank", range(2, 7))
def test_a_box_of_each_rank_is_visited_once_under_every_tile_and_walk(tmp_path, rank):
    (entry,) = sweep(tmp_path, f"box_{rank}")
    assert entry["default"] == {f"tile_{i}": "auto" for i in range(rank)}
    # 1, 2 and 3 along each short side, and 1, 2, 4, 16, 64 and 67 along the last.
    assert len(configs(tmp_path, *entry["default"])) == 6 * 3 ** (rank - 1)
    assert configs(tmp_path, "launch_form", "launch_order") == {("simd", "own"), *itertools.product(["flat", "rows"], ["own", "reversed"])}


def test_tune_searches_tiles_and_check_measures_its_winners(tmp_path):
    sweep(tmp_path / "tuned", "box_6", "range_visits", "tile_own_policy", "errors_by_columns", *axes(column=1), command="tune")
    assert 16 < sum(line["workload"] == "box_6" for line in measurements(tmp_path / "tuned")) < 700
    done = run("check", tmp_path / "tuned", "--quick", program=TEST_WORKLOADS, cwd=tmp_path)
    assert "\n5 holds\n" in done.stdout


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    for name, problem in {"running_sums": axes(count=301), "add_transposed": axes(order=37), "library_call": axes(size=4099)}.items():
        sweep(folder / name, *problem, program=BUILD / "examples" / name)
    return folder


def test_a_call_has_only_the_axes_that_it_declares(examples):
    folder = examples / "library_call"
    assert {tuple(line["config"]) for line in measurements(folder)} == {("team_size", "per_team")}
    assert configs(folder, "team_size", "per_team") == {(team, each) for team in (1, 2) for each in (32, 256, 2048, 16384)}


def test_a_call_that_reads_its_options_too_late_is_told_so(tmp_path):
    assert "read it in the factory" in run("sweep", "fractions", *axes(reads="late"), program=TEST_WORKLOADS, cwd=tmp_path, status=2).stderr


def test_each_kind_has_its_chart_and_a_line_that_compiles(examples, tmp_path):
    sweep(tmp_path / "own", "sliced_fill", "hand_set", "range_own_policy")
    run("report", *examples.iterdir(), tmp_path / "own", "--out", tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text()
    assert {"Chunk size and schedule", "Tile sizes", "The call's options", "Cuts"} <= set(map(html.unescape, re.findall("<h4>([^<]*)", page)))
    lines = [html.unescape(line) for line in re.findall("<code>([^<]*)</code>", page)]
    assert all(any(word in line for line in lines) for word in ("::RangePolicy", "MDRangePolicy", "tuned_per_team", "int slices", "TeamPolicy"))
    assert "mpi_variant" not in page
    compile_pasted(lines, tmp_path)


def test_the_line_to_paste_keeps_the_policys_tag(tmp_path):
    (entry,) = sweep(tmp_path, "range_visits", *axes(count=1000))
    assert re.match(r"auto policy = Kokkos::RangePolicy<(.*, )?teamtune::test::Visit::Tag>\(7, 1007", entry["facts"]["cpp"])


def test_lookup_finds_a_new_kinds_winner(tmp_path):
    run_with_gains("sweep", "--quick", *axes(order=37), folder=tmp_path, program=BUILD / "examples" / "add_transposed")
    (entry,) = entries(tmp_path)
    answer = json.loads(run("lookup", tmp_path, "add_transposed", "order=50", "--json").stdout)
    assert (answer["match"], answer["config"]) == ("nearest", entry["best"])


def applied(examples, folder, **winners):
    (model,) = entries(examples / "running_sums")
    rows = [{**model, "workload": name, "problem": {"n": 90}, "best": best} for name, best in winners.items()]
    (folder / "t.json").write_text(json.dumps({"format": "teamtune-table", "version": 1, "entries": rows}))
    done = run(program=BUILD / "tests" / "apply_kinds", env={"TEAMTUNE_TABLE": str(folder / "t.json")})
    # Only the call's winner with a form has a width that an int can hold.
    warnings = [line for line in done.stderr.splitlines() if not any(f"no entry for '{name}'" in line for name in {"range", "mdrange", "team", "call"} - set(winners))]
    assert ("the table has width=" in done.stderr) if "form" not in winners.get("call", {"form"}) else warnings == []
    return done.stdout.splitlines()


def test_an_application_gets_each_kinds_winner(examples, tmp_path):
    winners = {
        "range": {**ALL_AUTO, "schedule": "dynamic", "chunk_size": 4},
        "mdrange": {"tile_0": 4, "tile_1": 64},
        "team": {"team_size": 2, "launch_bounds": "64x1"},
        "call": {"width": 12, "form": "tuned"},
    }
    expected = ["dynamic=1 chunk=4 bound=0 occupancy=0 sum=5050", "tile=4x20 sum=11550", "team=2 bound=0 ranks=0:8", "width=12 form=tuned"]
    assert applied(examples, tmp_path, **winners) == expected


@pytest.mark.parametrize(
    "winners",
    [
        {},
        {"range": {**ALL_AUTO, "chunk_size": -4}, "mdrange": {"tile_0": 4, "tile_1": 0.5}, "call": {"width": 1e12}},
        {"range": {"team_size": 2}, "mdrange": {"tile_0": 4, "tile_1": 4, "tile_2": 4}, "call": {"width": "wide"}},
    ],
)
def test_an_application_keeps_its_own_launch_without_a_legal_entry(examples, tmp_path, winners):
    expected = ["dynamic=0 chunk=32 bound=0 occupancy=0 sum=5050", "tile=3x5 sum=11550", "team=1 bound=0 ranks=0:8", "width=7 form=own"]
    assert applied(examples, tmp_path, **winners) == expected
