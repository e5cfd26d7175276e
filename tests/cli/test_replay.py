"""replay, on other tuners' files."""

import json

import pytest
from support import axes, journal, refused, run, write_journal

# The fastest, the most frugal and the one with the highest rate all differ.
CONFIGS = {1: {"time": 1.0, "energy": 9.0, "GFLOP/s": 4.0}, 2: {"time": 2.0, "energy": 3.0, "GFLOP/s": 2.0}, 4: {"time": 3.0, "energy": 5.0, "GFLOP/s": 8.0}}


def t4(objectives):
    return json.dumps({"results": [
        {"configuration": {"tile": tile}, "times": {"runtimes": [values["time"]]}, "objectives": objectives,
         "measurements": [{"name": name, "value": value} for name, value in values.items()]} for tile, values in CONFIGS.items()]})


def cache(objectives):
    entries = {str(tile): {"tile": tile, **values, "spare": float("nan")} for tile, values in CONFIGS.items()}
    entries["8"] = {"tile": 8, "time": "CompilationFailedConfig"}
    entries["16"] = {"tile": 16, "time": 0.1, "energy": 0.1, "__error__": "RuntimeFailedConfig"}
    entries["32"] = {"tile": 32, "time": 1e20, "GFLOP/s": 1e20}
    return json.dumps({"tune_params_keys": ["tile"], "objective": objectives[0] if len(objectives) == 1 else objectives, "cache": entries})


def open_cache(objectives):
    return cache(objectives)[:-2] + ",\n"


@pytest.mark.parametrize("form", [t4, cache, open_cache])
@pytest.mark.parametrize("objectives, options, tile", [
    (["time"], [], 1), (["energy"], [], 2), (["GFLOP/s"], [], 4),
    (["time", "energy"], ["--maximize", "energy"], 1), (["energy"], ["--minimize", "time"], 1),
])
def test_the_pick_is_best_by_the_objective(tmp_path, form, objectives, options, tile):
    (tmp_path / "space.json").write_text(form(objectives))
    assert [one["pick"] for one in json.loads(run("replay", tmp_path / "space.json", "--seeds", 2, "--json", *options).stdout)["runs"]] == [{"tile": tile}] * 2
    assert f"with tile={tile}\n" in run("replay", tmp_path / "space.json", "--seeds", 1, *options).stdout


@pytest.mark.parametrize("text, words", [
    (t4(["time", "energy"]), "objectives energy and time; choose one"),
    (t4(["score"]), "--minimize 'score' or --maximize 'score'"),
    (t4(["J/s"]), "--minimize 'J/s' or"),
    (t4(["power"]), "no measurement 'power'"),
    (t4(["energy"]).replace("9.0", "[9.0]"), "result 1: energy must be one number"),
    (t4(["energy"]).replace("9.0", '9.0, "unit": "J"').replace("5.0", '5.0, "unit": "mJ"'), "result 3: energy is in mJ here, and in J before"),
    (t4(["energy"]).replace("9.0", "-9.0"), "result 1: energy is -9"),
    (t4("time"), "result 1: objectives: type must be array"),
    (t4(["time"]).replace('"times"', '"invalidity": 0, "times"'), "result 1: invalidity: type must be string"),
    (cache(["time"]).replace('"tile": 2, ', ""), "result 2: it has no value for tile"),
    (cache(["time"]).replace('"tile": 2, ', '"tile": 2, "times": "a", '), "result 2: times: type must be array"),
    (cache(["time"])[:-9], "not valid JSON"),
])
def test_what_cannot_be_ranked_is_named(tmp_path, text, words):
    (tmp_path / "space.json").write_text(text)
    assert words in refused("replay", tmp_path / "space.json")


def test_a_config_without_a_value_is_pointed_out(tmp_path):
    (tmp_path / "space.json").write_text(t4(["energy"]).replace("9.0", "null"))
    assert "1 of the 3 configs" in run("replay", tmp_path / "space.json", "--seeds", 1).stderr


def test_in_order_tells_what_it_leaves_out(tmp_path):
    run("sweep", "gemv", "--quick", *axes(rows="8,9", cols=8, team_size="auto,4096"), "--out", tmp_path)
    lines = journal(tmp_path)
    for line in lines:
        if line.get("status") == "ok" and line["problem"]["rows"] == 9:
            line.update(status="wrong", reason="off by one", seconds=[])
    write_journal(tmp_path, lines)
    said = run("replay", tmp_path, "--in-order", "--seeds", 1).stderr
    assert "no correct config, which are left out: 1" in said and "configs were skipped" in said


def test_a_skipped_config_is_pointed_out_and_never_tried(tmp_path):
    (tmp_path / "space.json").write_text(t4(["time"]).replace('"times"', '"invalidity": "constraints", "times"', 1))
    done = run("replay", tmp_path / "space.json", "--seeds", 1, "--json")
    assert done.stderr == "note: 1 of the 3 configs were skipped, so the search leaves them out\n"
    assert {visit["config"]["tile"] for visit in json.loads(done.stdout)["runs"][0]["trace"]} == {2, 4}
