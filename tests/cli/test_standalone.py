"""export --standalone. An export's launches are held against those of its table, by the traces of tests/standalone."""

import re

import pytest
from sites import *

SHAPES = BUILD / "tests" / "shapes"
PROJECT = ROOT / "tests" / "standalone"
SIZE = 400


def walk(form="flat", order="own", items="auto", bounds="none"):
    return {"launch_form": form, "launch_order": order, "launch_items": items, "launch_schedule": "static", "launch_block": 64, "launch_bounds": bounds}


def winners_for(machine):
    """Changes to the default, or a whole config with a form."""
    is_gpu = "gpu" in machine
    return {
        "range": walk(items=4, bounds="256x2") if is_gpu else {"chunk_size": 64},
        "": walk(items=8),
        "edited": walk(items=2),
        "grown": walk(items=2),
        "tile": {"tile_0": 8, "tile_1": 4},
        "rows": walk("rows", "reversed", 2),
        "sum": walk(items=16, bounds="512x3"),
        "closed teams": {"team_size": 2},
        "open teams": {"team_size": 2, **({"launch_bounds": "256x2"} if is_gpu else {})},
        "per thread": {"team_size": 2},
        "options": {"unroll": 4, "order": "down", "share": 0.1, "scratch": "level0"},
        "written range": {"launch_bounds": "64x1"} if is_gpu else walk("simd", items=32),
    }


def save(table, file):
    file.write_text(json.dumps(table))
    return file


def configure(folder, *options, sources=PROJECT / "shapes.cpp"):
    cache = (BUILD / "CMakeCache.txt").read_text()
    kept = [f"-D{name}={value}" for name, value in re.findall(r"^(Kokkos_DIR|CMAKE_CXX_COMPILER|CMAKE_EXE_LINKER_FLAGS):\w+=(.*)", cache, re.M)]
    run("-S", PROJECT, "-B", folder, "-G", "Ninja", f"-DSOURCES={sources}", *kept, *options, program="cmake", env=REAL_CLOCK)


def build(folder, *options, **settings):
    configure(folder, *options, **settings)
    done = run("--build", folder, program="cmake", env=REAL_CLOCK)
    assert "teamtune" not in "".join(line for line in done.stdout.splitlines() if "warning" in line)
    return folder / "shapes"


def traces(program, *arguments, table=None, env=None):
    done = run(*arguments, "trace", program=program, env={"TEAMTUNE_TABLE": table and str(table), **(env or {})})
    warned = set(re.findall(r"site '(.*)' runs as it is written", done.stderr))
    return dict(line.split(": ") for line in done.stdout.splitlines()), warned


def changed(before, after):
    assert [text.split("|")[0] for text in before.values()] == [text.split("|")[0] for text in after.values()]
    return {name for name in before if before[name] != after[name]}


@pytest.fixture(scope="module")
def tuned(tmp_path_factory):
    clock.start(tmp_path_factory.mktemp("clock") / "clock")
    folder = tmp_path_factory.mktemp("tuned")
    run("sweep", "--quick", *axes(unroll=1, order="up", share=100), "--out", folder, "--", SHAPES, SIZE)
    return folder


@pytest.fixture
def table(tuned):
    return edited_table(tuned)


def edited_table(tuned):
    table = json.loads((tuned / "table.json").read_text())
    winners = winners_for(table["machines"][0])
    for entry in table["entries"]:
        is_second = entry["facts"]["source"].endswith(f":{line_of('// second wrapped')}")
        winner = walk(items=16) if is_second else winners.get("" if "unlabelled" in entry["facts"] else entry["workload"], {})
        entry["best"] = winner if "launch_form" in winner else {**entry["default"], **winner}
    # At a tenth of the size, nothing beat this one's default.
    (entry,) = [entry for entry in table["entries"] if entry["workload"] == "tile"]
    table["entries"].append({**entry, "problem": {**entry["problem"], "extent_0": SIZE // 10}, "best": entry["default"]})
    entry["facts"] = {**entry["facts"], "wrong_at": f"extent_0={SIZE // 10}"}
    # So many sizes that an export has them in a tree.
    (entry,) = [entry for entry in table["entries"] if entry["workload"] == "rows"]
    for number in range(50):
        problem = {**entry["problem"], "extent_0": 3 + number * 37 % 50 * 70, "extent_1": entry["problem"]["extent_1"] + number % 3}
        table["entries"].append({**entry, "problem": problem, "facts": {**entry["facts"]}, "best": walk("rows", "reversed", 1 + number % 7)})
    return table


def line_of(text):
    (number,) = [number for number, line in enumerate((PROJECT / "shapes.cpp").read_text().splitlines(), 1) if text in line]
    return number


@pytest.fixture(scope="module")
def exported(tuned, tmp_path_factory):
    """The table, its export, and the program built against that alone."""
    folder = tmp_path_factory.mktemp("export" if "gpu" in entries(tuned)[0]["machine"] else "no nvcc_wrapper takes a space")
    table = save(edited_table(tuned), folder / "table.json")
    run("export", table, "--standalone", "--out", folder / "export")
    return table, folder / "export", build(tmp_path_factory.mktemp("built"), f"-DCMAKE_PROJECT_INCLUDE={folder}/export/standalone.cmake")


@pytest.mark.any_back_end
def test_each_winner_applies_with_nothing_of_teamtune_and_a_closed_team_shape_does_not(exported):
    table, export, program = exported
    launches, warned = traces(program, SIZE)
    machine = entries(table)[0]["machine"]
    # Under GCC, newer versions of Kokkos pass no chunk size to a static schedule, so that one leaves no trace.
    unseen = set() if "gpu" in machine or machine["kokkos"].startswith("3.") else {"range"}
    expected = {"range", "unlabelled", "second wrapped", "edited", "grown", "tile", "rows", "sum", "open teams", "per thread", "options", "written range"}
    assert changed(traces(SHAPES, SIZE)[0], launches) | unseen == expected and warned == {"closed teams"}
    commands = run("-t", "commands", program="ninja", cwd=program.parent).stdout
    assert "libteamtune" not in commands and str(ROOT / "include") not in commands
    assert not any("#include <teamtune/" in file.read_text() for file in export.rglob("*.hpp"))


@pytest.mark.any_back_end
@pytest.mark.parametrize("threads", [1, 2, 3])
@pytest.mark.parametrize("arguments", [[SIZE], [SIZE, "other"], [SIZE + 30], [SIZE * 8], [SIZE // 3], [SIZE // 10], [2], [1, "other"]])
def test_every_launch_is_the_one_that_the_table_gives(exported, arguments, threads):
    table, _, program = exported
    variables = {"OMP_NUM_THREADS": str(threads)}
    launches, warned = traces(program, *arguments, env=variables)
    assert (launches, warned) == traces(SHAPES, *arguments, table=table, env=variables)
    changed(traces(SHAPES, *arguments, env=variables)[0], launches)


@pytest.mark.any_back_end
@pytest.mark.parametrize("sizes", [[SIZE, SIZE + 1], [SIZE + 1, SIZE]])
def test_a_winner_for_one_size_only_reaches_no_other_whatever_ran_before(exported, sizes):
    table, _, program = exported
    for launches, _ in [traces(program, *sizes), traces(SHAPES, *sizes, table=table)]:
        assert ("tile" in changed(traces(SHAPES, *sizes)[0], launches)) == (sizes[-1] == SIZE)


@pytest.mark.any_back_end
def test_another_policy_gets_the_callers_own_launch(exported):
    launches, warned = traces(exported[2], SIZE, "other")
    others = {"range", "tile", "open teams", "options"}
    assert not others & changed(traces(SHAPES, SIZE, "other")[0], launches) and others < warned


def test_another_cpu_gets_the_callers_own_launches_without_a_word(exported, tmp_path):
    elsewhere = described(tmp_path, {"proc/cpuinfo": "model name\t: Another CPU"})
    assert traces(exported[2], SIZE, env=elsewhere) == (traces(SHAPES, SIZE)[0], set())


def test_only_rank_0_warns(exported):
    assert [traces(exported[2], SIZE, env={"PMI_RANK": rank})[1] for rank in "01"] == [{"closed teams"}, set()]


def test_only_the_winning_shapes_are_compiled(exported):
    symbols = run("-C", "--defined-only", exported[2], program="nm").stdout
    loops = re.findall(r"detail::Rows<[^>]*, (\d), (true|false), (true|false)>::run<shapes::(\w+)", symbols)
    assert {loop[:3] for loop in loops if loop[3] == "Tagged"} == {("3", "true", "false")}
    assert not {"tile", "location"} & {loop[3] for loop in loops}


@pytest.mark.any_back_end
def test_a_kernel_that_has_changed_gets_its_own_launch_and_a_warning(exported, tmp_path):
    _, export, program = exported
    launches, warned = traces(build(tmp_path, f"-DEXPORT={export}", "-DCMAKE_CXX_FLAGS=-DEDITED"), SIZE)
    assert changed(traces(program, SIZE)[0], launches) == {"edited", "grown", "unlabelled"} == {name.split()[-1].split(":")[-1] for name in warned - {"closed teams"}}
    assert not {"edited", "grown", "unlabelled"} & changed(traces(SHAPES, SIZE)[0], launches)


def test_an_export_stands_aside_in_a_build_for_tuning(exported, tmp_path):
    table, export, _ = exported
    program = build(tmp_path, f"-DEXPORT={export}", f"-DCMAKE_PROJECT_INCLUDE={BUILD}/share/teamtune/instrument.cmake")
    assert traces(program, SIZE) == traces(SHAPES, SIZE) and traces(program, SIZE, table=table) == traces(SHAPES, SIZE, table=table)


def test_sites_that_were_tuned_without_the_instrumentation_keep_their_winners(tmp_path):
    run("sweep", "--quick", "--out", tmp_path / "tuned", "--", BUILD / "tests" / "beside")
    table = with_winners(tmp_path / "tuned", lambda entry: {"team_size": 2})
    run("export", table, "--standalone", "--out", tmp_path / "export")
    program = build(tmp_path / "build", f"-DEXPORT={tmp_path}/export", sources=PROJECT / "beside.cpp")
    assert plain("show", program=program) == "size 2\n"
    assert entries(tmp_path / "tuned")[0]["facts"]["source"].endswith("tests/standalone/beside.cpp:14")


def test_what_cannot_outlive_a_build_is_left_out_with_the_edit_that_keeps_it(table, tmp_path):
    for entry in table["entries"]:
        if entry["workload"] in ("closed teams", "range"):
            entry["facts"]["only_build"] = "0123"
        if entry["workload"] == "range":
            entry["best"] = walk("simd")
        if entry["workload"] == "location":
            entry["best"] = walk()
        if entry["workload"] == "sum":
            entry["best"] = {**walk(), "launch_schedule": "dynamic"}
        if entry["workload"] == "rows":
            del entry["facts"]["kernel"]
        if entry["workload"] == "grown":
            entry["best"]["launch_items"] = "many"
    notes = run("export", save(table, tmp_path / "table.json"), "--standalone", "--out", tmp_path / "export").stderr
    closed = line_of('"closed teams", Teams')
    reasons = {"closed teams": r"teamtune::parallel_for .*teamtune::any_team_shape\(\)", "range": r"teamtune::simd_safe\(\)",
               "location": "the order", "sum": "the schedule", "rows": "earlier teamtune", "grown": "launch_items"}
    assert re.search(f"^  closed teams .*shapes.cpp:{closed}$", notes, re.M)
    winners = (tmp_path / "export" / "include" / "teamtune_standalone" / "winners.hpp").read_text()
    for label, reason in reasons.items():
        assert re.search(f"left out, .*{reason}.*\n  {label} ", notes) and f'"{label}"' not in winners, label


@pytest.mark.parametrize("speedup, like_kernels, is_kept", [(1.1, 200, False), (2, 200, True), (1.1, 12, True), (None, 200, True)])
def test_a_slight_winner_is_left_out_if_dozens_of_kernels_would_be_compiled_for_it(table, tmp_path, speedup, like_kernels, is_kept):
    assert all(0 < entry["facts"]["share"] <= 1 and 1 <= entry["facts"]["like_kernels"] <= 15 for entry in table["entries"])
    table["entries"] = [entry for entry in table["entries"] if entry["workload"] in ("range", "edited")]
    for entry in table["entries"]:
        entry["facts"].update(share=0.02, like_kernels=like_kernels)
        entry["speedup"] = speedup
    done = run("export", save(table, tmp_path / "table.json"), "--standalone", "--out", tmp_path / "export")
    assert ("2 winners for" in done.stdout, "2 winners left out" in done.stderr) == (is_kept, not is_kept)


def test_a_build_without_rtti_is_told_why_it_fails(exported, tmp_path):
    configure(tmp_path, f"-DEXPORT={exported[1]}", "-DCMAKE_CXX_FLAGS=-fno-rtti", sources=PROJECT / "beside.cpp")
    assert "export needs RTTI" in run("--build", tmp_path, program="cmake", status=1, env=REAL_CLOCK).stdout


def test_an_exchange_site_is_told_that_it_needs_the_library(exported, tmp_path):
    (tmp_path / "halo.cpp").write_text("#include <teamtune/exchange_site.hpp>\n")
    configure(tmp_path, f"-DEXPORT={exported[1]}", sources=tmp_path / "halo.cpp")
    assert "Link teamtune::apply" in run("--build", tmp_path, program="cmake", status=1, env=REAL_CLOCK).stdout


def test_an_export_changes_only_where_a_winner_has(table, tmp_path):
    def files():
        run("export", save(table, tmp_path / "table.json"), "--standalone", "--out", tmp_path / "export")
        return {file.name: (file.stat().st_ino, file.read_text()) for file in (tmp_path / "export").rglob("*.*")}

    first = files()
    for entry in table["entries"]:
        entry["seconds"] *= 2
        entry["facts"]["source"] = "moved.cpp:1"
    table["machines"][0]["build"] = "another"
    assert files() == first
    next(entry for entry in table["entries"] if entry["workload"] == "range")["best"]["chunk_size"] = 32
    assert [name for name, file in files().items() if file != first[name]] == ["winners.hpp"]


def test_an_export_overwrites_nothing_else(table, tmp_path):
    file = save(table, tmp_path / "table.json")
    (tmp_path / "mine" / "include").mkdir(parents=True)
    (tmp_path / "mine" / "include" / "Kokkos_Core.hpp").write_text("// Kokkos\n")
    table["entries"] = []
    assert "Kokkos_Core.hpp is not from an export" in refused("export", save(table, tmp_path / "empty.json"), "--standalone", "--out", tmp_path / "mine")
    assert [path.name for path in (tmp_path / "mine").rglob("*.*")] == ["Kokkos_Core.hpp"]
    assert "--out" in refused("export", file, "--standalone")
    assert "table.json" in refused("export", tmp_path / "empty.json", "--standalone", "--out", file)


def test_labels_stay_text_and_a_table_without_winners_builds(table, tmp_path):
    entry = next(entry for entry in table["entries"] if entry["workload"] == "range")
    table["entries"] = [{**entry, "workload": label, "machine": "other"} for label in ['*/ "\n#error \\', "caf\\xe9", "??/"]]
    table["machines"].append({**table["machines"][0], "id": "other", "cpu": '"}\n#error'})
    run("export", save(table, tmp_path / "table.json"), "--standalone", "--out", tmp_path / "export")
    assert r'{"caf\351"' in (tmp_path / "export" / "include" / "teamtune_standalone" / "winners.hpp").read_text()
    assert plain("show", program=build(tmp_path / "build", f"-DEXPORT={tmp_path}/export", sources=PROJECT / "beside.cpp")) == "size 1\n"


@pytest.mark.parametrize("name", ["team", "site", "mpi", "hooks"])
def test_a_released_table_exports_and_says_what_it_leaves_out(tmp_path, name):
    done = run("export", ROOT / "tests" / "released" / "runs" / name, "--standalone", "--out", tmp_path)
    has_winners = any(entry["best"] != entry["default"] for entry in entries(ROOT / "tests" / "released" / "runs" / name))
    assert "No winners" in done.stdout and ("left out" in done.stderr) == has_winners


def test_a_teams_plain_kokkos_takes_its_league_and_scratch_from_the_callers_policy(tuned):
    cpp = {entry["workload"]: entry["facts"]["cpp"] for entry in entries(tuned)}
    assert "policy.league_size()" in cpp["open teams"] and "(items + " in cpp["per thread"] and "PerTeam(policy.scratch_size(" in cpp["options"]
    assert not any(str(SIZE) in text or str(SIZE * 24) in text for text in cpp.values())


def test_each_kernel_has_its_file_and_line_also_behind_a_wrapper(tuned):
    marks = ['"range", policy', "// first wrapped", "// second wrapped", '"rows", Box', '"closed teams", Teams', 'parallel_for("open teams"', "parallel_for(Range(0"]
    sources = {entry["facts"]["source"].split("tests/standalone/")[1] for entry in entries(tuned)}
    assert {f"shapes.cpp:{line_of(mark)}" for mark in marks} < sources and len(sources) == len(entries(tuned))


@pytest.mark.any_back_end
def test_each_config_as_plain_kokkos_does_what_the_callers_launch_does_at_another_size(tuned, tmp_path):
    is_gpu = "gpu" in entries(tuned)[0]["machine"]
    more = axes(launch_block=64, launch_bounds="256x2") if is_gpu else axes(launch_schedule="dynamic")
    lists = [axes(launch_form="flat", launch_order="own", launch_items="auto"), axes(launch_form="flat", launch_order="reversed", launch_items=7) + more,
             axes(launch_form="rows", launch_order="reversed", launch_items=2) + more, axes(launch_form="rows", launch_order="own", launch_items=3),
             axes(tile_0=4, tile_1=2, tile_2=8, chunk_size=16)]
    blocks = set()
    for number, listed in enumerate(lists + [axes(launch_form="simd")] * (not is_gpu)):
        run("sweep", "range", "tile", "rows", "sum", "--quick", "--simd-safe", *listed, "--out", tmp_path / str(number), "--", SHAPES, 40)
        blocks |= {(line["workload"], finalist["facts"]["cpp"]) for line in journal(tmp_path / str(number)) for finalist in line.get("finalists", [])}
    assert {label for label, _ in blocks} == {"range", "tile", "rows", "sum"} and len(blocks) >= 10 and not any("teamtune" in cpp for _, cpp in blocks)

    def block(label, cpp):
        own = "Kokkos::parallel_reduce(tile(), Sum{own}, expected)" if label == "sum" else "Kokkos::parallel_for(policy, own)"
        if "tuned_policy" in cpp:
            cpp += "\nKokkos::parallel_reduce(tuned_policy, functor, result);" if label == "sum" else "\nKokkos::parallel_for(tuned_policy, functor);"
        return f"""{{ const Visit own, pasted; Value result = 0, expected = 0; const auto policy = {label.replace("sum", "tile")}(); {own};
            const auto functor = {"Sum{pasted}" if label == "sum" else "pasted"};\n{cpp}\n compare(own, pasted, result == expected); }}\n"""

    (tmp_path / "blocks.inc").write_text("".join(block(*each) for each in sorted(blocks)))
    program = build(tmp_path / "build", f"-DCMAKE_CXX_FLAGS=-I{tmp_path}", sources=PROJECT / "pasted.cpp")
    assert plain(program=program) == "same\n" * len(blocks)
