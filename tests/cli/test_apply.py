import random
import re
import shutil

import pytest
from support import *

APPLICATION = BUILD / "tests" / "application"
CG = BUILD / "examples" / "cg"


@pytest.fixture(scope="module")
def tuned(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tuned")
    run_with_gains("tune", "spmv", "allreduce", "--quick", *axes(matrix="stencil27", rows="512,32Ki", form="thread_per_row", lanes=1, bytes=8), folder=folder)
    return folder


def kernel_entries(tuned):
    return [entry for entry in entries(tuned) if entry["workload"] == "spmv"]


def table_with(tuned, file, best, workload="count", **machine):
    entry = {**kernel_entries(tuned)[0], "workload": workload, "problem": {"rows": 100}, "best": best}
    entry["machine"] = {**entry["machine"], **machine}
    file.write_text(json.dumps({"format": "teamtune-table", "version": 1, "entries": [entry]}))
    return {"TEAMTUNE_TABLE": str(file)}


@pytest.mark.parametrize(
    "best, machine, rows, expected",
    [
        ({"team_size": 2, "scratch": "level1"}, {}, 100, "exact team=2 level=1"),
        ({"team_size": 2, "scratch": "none"}, {}, 7, "nearest team=2 level=-1"),
        ({"team_size": 4096, "scratch": "level0"}, {}, 100, "exact team=1 level=-1"),
        ({"team_size": -3, "vector_length": "wide", "scratch": 7}, {}, 100, "exact team=1 level=-1"),
        ({"team_size": 2}, {"backend": "Cuda"}, 100, "default team=1 level=-1"),
    ],
)
def test_one_line_gives_a_policy_that_runs(tuned, tmp_path, best, machine, rows, expected):
    done = run("policy", rows, program=APPLICATION, env=table_with(tuned, tmp_path / "t.json", best, **machine))
    assert (done.stdout, done.stderr) == (f"{expected} tokens=2 teams=7 runs=1:1\n", "")


@pytest.mark.any_back_end
@pytest.mark.parametrize("scratch, expected", [("none", "level=-1 bytes=16,0"), ("level0", "level=0 bytes=80,0"), ("level1", "level=1 bytes=16,64")], ids=["none", "level0", "level1"])
def test_fixed_scratch_stays_at_level_0_whatever_the_table_says(tuned, tmp_path, scratch, expected):
    done = run("fixed", 100, program=APPLICATION, env=table_with(tuned, tmp_path / "t.json", {"scratch": scratch}))
    assert done.stdout == f"{expected} runs=1:1\n"


def test_a_missing_table_warns_once_unless_strict(tmp_path):
    env = {"TEAMTUNE_TABLE": str(tmp_path / "missing.json")}
    done = run("policy", 1, program=APPLICATION, env=env)
    assert done.stdout.startswith("default") and done.stderr.count("warning") == 1
    assert run("policy", 1, program=APPLICATION, env={**env, "TEAMTUNE_STRICT": "1"}).stdout.startswith("threw: cannot read")
    assert run("policy", 1, program=APPLICATION, env={"TEAMTUNE_TABLE": None}).stderr == ""


def test_online_tuning_has_the_effect_of_one_launch_and_the_next_run_starts_settled(tmp_path):
    env = {"TEAMTUNE_TABLE": str(tmp_path / "table.json")}
    tuning, runs = run("online", 300, program=APPLICATION, env=env).stdout.split()
    assert int(tuning.removeprefix("tuning=")) < 12 and runs == "runs=300:300"
    (entry,) = entries(tmp_path)
    assert "verified" not in entry and entry["facts"]["checked_launches"] >= 1
    assert run("online", 9, program=APPLICATION, env=env).stdout == "tuning=0 runs=9:9\n"


def test_an_unverified_online_entry_is_tuned_again_and_replaced(tmp_path):
    env = {"TEAMTUNE_TABLE": str(tmp_path / "table.json")}
    run("online", 30, program=APPLICATION, env=env)
    table = json.loads((tmp_path / "table.json").read_text())
    table["entries"][0].update(verified=False, facts={})
    (tmp_path / "table.json").write_text(json.dumps(table))
    run("online", 30, program=APPLICATION, env=env)
    (entry,) = entries(tmp_path)
    assert "verified" not in entry and entry["facts"]["checked_launches"] >= 1


@pytest.mark.parametrize(
    "mode, others, team, warning",
    [("right", 0, "2", ""), ("closed", 0, "auto", "any_team_shape"), ("wrong", 0, "auto", ""), ("later", 0, "auto", "failed on a later launch"),
      ("steps", 0, "2", ""),
     *((place, 200, "auto", "memory that is no View changes") for place in ("pointer", "static", "thread", "heap"))],
)
def test_an_online_tuner_changes_no_result(tmp_path, mode, others, team, warning):
    done = run(mode, program=BUILD / "tests" / "online", env={"TEAMTUNE_TABLE": str(tmp_path / "table.json")})
    assert done.stdout == f"events=200 others={others} team={team}\n"
    assert warning in done.stderr and bool(warning) == bool(done.stderr) != (tmp_path / "table.json").exists()


def test_the_table_of_a_results_folder_gets_no_online_entry(tuned):
    assert "give online tuning a copy" in run("online", 30, program=APPLICATION, env={"TEAMTUNE_TABLE": str(tuned)}).stderr


@pytest.mark.parametrize("level", [-1, 0, 1])
def test_scratch_without_an_axis_is_there_at_whichever_level_the_kernel_uses(tmp_path, level):
    done = run("scratch", level, program=APPLICATION, env={"TEAMTUNE_TABLE": str(tmp_path / "table.json")})
    assert done.stdout == "runs=100:100\n" and done.stderr.count("at no stated level") == 1
    assert entries(tmp_path)[0]["best"]["scratch"] == "level0"


def test_many_tuners_leave_one_entry_and_the_tables_link_and_mode(tuned, tmp_path):
    table_with(tuned, tmp_path / "table.json", {}, workload="other")
    (tmp_path / "table.json").chmod(0o640)
    (tmp_path / "link").symlink_to("table.json")
    assert run("tuners", 5, program=APPLICATION, env={"TEAMTUNE_TABLE": str(tmp_path / "link")}).stdout == "runs=500:500\n"
    assert [entry["workload"] for entry in json.loads((tmp_path / "table.json").read_text())["entries"]] == ["count", "other"]
    assert (tmp_path / "link").is_symlink() and (tmp_path / "table.json").stat().st_mode & 0o777 == 0o640


def test_a_full_entry_with_one_more_axis_does_not_hide_the_tuners_own(tuned, tmp_path):
    env = table_with(tuned, tmp_path / "t.json", {"team_size": 2, "vector_length": "auto", "scratch": "none", "unroll": 4}, sampling="full")
    (tmp_path / "t.json").write_text((tmp_path / "t.json").read_text().replace('{"rows": 100}', '{"rows": 101}'))
    run("online", 300, program=APPLICATION, env=env)
    saved = (tmp_path / "t.json").read_text()
    assert {machine["sampling"] for machine in json.loads(saved)["machines"]} == {"full", "online"}
    assert run("online", 300, program=APPLICATION, env=env).stdout.startswith("tuning=0") and (tmp_path / "t.json").read_text() == saved


@pytest.mark.parametrize("name, typo, message", [("count", "cuont", "no entry for 'count'; did you mean"), ("rows", "row", "no axis 'rows' for count")])
def test_a_name_that_the_table_lacks_warns_once_unless_strict(tuned, tmp_path, name, typo, message):
    env = table_with(tuned, tmp_path / "t.json", {"team_size": 2})
    (tmp_path / "t.json").write_text((tmp_path / "t.json").read_text().replace(f'"{name}"', f'"{typo}"'))
    done = run("policy", 100, program=APPLICATION, env=env)
    assert done.stdout.startswith("default") and done.stderr.count(message) == 1
    assert message in run("policy", 100, program=APPLICATION, env={**env, "TEAMTUNE_STRICT": "1"}).stdout


def test_online_tuning_overwrites_nothing_that_is_not_a_table(tmp_path):
    (tmp_path / "notes").write_text("precious")
    done = run("online", 300, program=APPLICATION, env={"TEAMTUNE_TABLE": str(tmp_path / "notes")})
    assert "not saved" in done.stderr and (tmp_path / "notes").read_text() == "precious"


@pytest.mark.any_back_end
def test_cg_reaches_one_answer_each_way_on_one_rank_or_two(tuned, tmp_path):
    shutil.copy(tuned / "table.json", tmp_path)
    env = {"TEAMTUNE_TABLE": str(tmp_path / "table.json"), "OMP_NUM_THREADS": "1", "OMP_PROC_BIND": "false", "OMP_PLACES": None}
    outputs = [run_on_ranks(ranks, mode, 11, 4, program=CG, env=env).stdout for ranks in (1, 2) for mode in ("default", "table", "online")]
    norms = [float(re.search(r"norm (\S+),", output)[1]) for output in outputs]
    assert norms == pytest.approx([norms[0]] * 6, rel=1e-8)
    if "gpu" in kernel_entries(tuned)[0]["machine"]:
        # It has more configs than these few launches can settle.
        return
    assert "settled on" in outputs[-1]
    assert [entry["problem"]["world"] for entry in entries(tmp_path) if entry["workload"] == "cg_product"] == [1, 2]


def lookup(table, *arguments):
    answer = json.loads(run("lookup", table, *arguments, "--json").stdout)
    return answer["match"], answer["config"]


def test_lookup_on_the_command_line(tuned):
    exchange, small, large = entries(tuned)
    assert lookup(tuned / "table.json", "spmv", "rows=32Ki") == ("exact", large["best"])
    assert lookup(tuned, "spmv", "matrix=stencil27", "rows=1000") == ("nearest", small["best"])
    assert lookup(tuned, "spmv", "matrix=power_law") == ("default", small["default"])
    assert lookup(tuned, "allreduce", "bytes=8", "ranks=2") == ("exact", exchange["best"])
    assert lookup(tuned, "pingpong", "bytes=8")[1]["variant"] == "blocking"
    assert "did you mean 'rows'" in refused("lookup", tuned, "spmv", "row=8")
    assert "'many' is not a size" in refused("lookup", tuned, "spmv", "rows=many")
    assert "not a teamtune table" in refused("lookup", tuned / "results.json", "spmv")


def test_lookup_on_an_axis_of_numbers_and_words_and_with_winners_for_one_size(tuned, tmp_path):
    table = json.loads((tuned / "table.json").read_text())
    _, small, large = table["entries"]
    small["problem"]["rows"], large["problem"]["rows"] = 8, "all"
    small["facts"]["wrong_at"] = "rows=all"
    (tmp_path / "table.json").write_text(json.dumps(table))
    assert lookup(tmp_path, "spmv", "rows=8") == ("exact", small["best"])
    assert lookup(tmp_path, "spmv", "rows=all") == ("exact", large["best"])
    assert "wrong at another size" in run("lookup", tmp_path, "spmv", "rows=9").stderr


def test_lookup_uses_another_machines_entry_only_when_asked(tuned, tmp_path):
    for workload, machine in [("spmv", {"backend": "Cuda"}), ("count", {"cpu": "Another"})]:
        table_with(tuned, tmp_path / "t.json", {"team_size": 256}, workload, **machine)
        assert lookup(tmp_path / "t.json", workload, "rows=100")[0] == "default"
        assert lookup(tmp_path / "t.json", workload, "rows=100", "--any-machine") == ("exact", {"team_size": 256})


def test_lookup_does_not_take_its_own_back_end_for_an_applications(tuned, tmp_path):
    file = tmp_path / "t.json"
    table_with(tuned, file, {"team_size": 256}, backend="Cuda", gpu="Some GPU")
    assert lookup(file, "count", "rows=100") == ("exact", {"team_size": 256})
    table = json.loads(file.read_text())
    table["entries"].append({**table["entries"][0], "machine": kernel_entries(tuned)[0]["machine"], "best": {"team_size": 2}})
    file.write_text(json.dumps(table))
    assert "--backend" in refused("lookup", file, "count", "rows=100")
    assert lookup(file, "count", "rows=100", "--backend", "Cuda") == ("exact", {"team_size": 256})


def test_the_exported_header_needs_nothing_and_keeps_text_as_text(tuned, tmp_path):
    odd = 'a"; */ ??/ \\\n#error \u00e9'
    table_with(tuned, tmp_path / "t.json", {"team_size": 64, "vector_length": "auto", "form": odd}, workload=odd)
    run("export", tmp_path / "t.json", "--header", "--out", tmp_path / "table.hpp")
    (tmp_path / "main.cpp").write_text("""#include "table.hpp"
        #include <cstdio>
        int main(int, char** argv) {
          const auto* entry = teamtune_table::lookup(argv[1], {{"rows", 0}}, "OpenMP");
          std::printf("%g %g %s", entry->number("team_size", 0), entry->number("vector_length", 0), entry->word("form", ""));
          return teamtune_table::lookup(argv[1], {{"rows", 1}}, "Cuda") || teamtune_table::lookup(argv[1], {{"cols", 1}});
        }""")
    run("-std=c++11", "-Wall", "-Wextra", "-pedantic", "-Werror", "main.cpp", program="c++", cwd=tmp_path)
    assert run(odd, program=tmp_path / "a.out").stdout == "64 0 " + odd
    assert "would be overwritten" in refused("export", tuned, "--header", "--out", tuned / "table.json")


def test_lookup_and_the_exported_header_choose_the_same_entry(tuned, tmp_path):
    rng, model, rows = random.Random(1), kernel_entries(tuned)[0], []
    for number in range(1, 161):
        problem = {"rows": rng.choice([8, 20, 32, 128, 1000]), "layout": rng.choice(["left", "right"]), **rng.choice([{}, {"cols": 4}, {"cols": 64}])}
        machine = {**model["machine"], "threads": rng.choice([1, 2, 4]), "sampling": rng.choice(["full", "quick", "online"])}
        rows.append({**model, "workload": "w", "problem": problem, "machine": machine, "best": {"team_size": number}})
    (tmp_path / "t.json").write_text(json.dumps({"format": "teamtune-table", "version": 1, "entries": rows}))
    queries = [{"rows": rng.choice([8, 16, 50, 128]), **rng.choice([{}, {"layout": "left"}]), **rng.choice([{}, {"cols": 16}])} for _ in range(20)]
    run("export", tmp_path / "t.json", "--header", "--out", tmp_path / "table.hpp")
    calls = [", ".join(f'{{"{axis}", {json.dumps(value)}}}' for axis, value in query.items()) for query in queries]
    prints = "".join(f'std::printf("%g ", teamtune_table::lookup("w", {{{call}}})->number("team_size", 0));' for call in calls)
    (tmp_path / "main.cpp").write_text(f'#include "table.hpp"\n#include <cstdio>\nint main() {{ {prints} }}')
    run("main.cpp", program="c++", cwd=tmp_path)
    expected = [lookup(tmp_path / "t.json", "w", *(f"{axis}={value}" for axis, value in query.items()))[1]["team_size"] for query in queries]
    assert [int(word) for word in run(program=tmp_path / "a.out").stdout.split()] == expected and len(set(expected)) > 4


def test_check_judges_the_entry_that_applications_get(tuned, tmp_path):
    small = kernel_entries(tuned)[0]
    rows = [{**small, "best": {**small["default"], "team_size": size}, "ties": [], "machine": {**small["machine"], **machine}}
            for size, machine in [(2, {"sampling": "full"}), (1, {"sampling": "quick"}), (1, {"sampling": "full", "threads": 64})]]
    (tmp_path / "t.json").write_text(json.dumps({"format": "teamtune-table", "version": 1, "entries": rows}))
    assert lookup(tmp_path / "t.json", "spmv", "rows=512")[1]["team_size"] == 2
    run("check", tmp_path / "t.json", "--quick", "--challengers", 0, "--out", tmp_path / "out")
    assert {line["config"]["team_size"] for line in measurements(tmp_path / "out", "ok")} == {"auto", 2}
