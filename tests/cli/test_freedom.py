"""What a table may change about a site, and which launches an entry is for."""

import re
import shutil

import pytest
from sites import *

SHOW = {"SHOW": "1"}


def team(*command, **settings):
    return int(plain("teams", *command, env=SHOW, **settings).split("team=")[1])


@pytest.fixture(scope="module")
def rebuilt(tmp_path_factory):
    """The same source as another build."""
    copy = tmp_path_factory.mktemp("rebuilt") / "sites"
    shutil.copy(SITES, copy)
    with copy.open("ab") as file:
        file.write(b"\0")
    return copy


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    folder = tmp_path_factory.mktemp("opened")
    tune(folder, "teams", 1, "open")
    return folder


@pytest.mark.parametrize("own", ["auto", 1])
def test_a_team_of_one_stays_and_the_gain_of_opening_it_is_told(tmp_path, own):
    said = tune(tmp_path, "teams", own).stdout
    (entry,) = validate_folder(tmp_path)
    assert entry["best"] == entry["default"] and entry["withheld"]["config"]["team_size"] == 2 and entry["withheld"]["speedup"] == pytest.approx(4)
    for text in (said, (tmp_path / "report.html").read_text()):
        assert re.search(r"team_size=2 would gain [\d.]+x .*any_team_shape\(\).*--any-team-shape", text)
    assert team(own, table=tmp_path) == 1
    assert team(own, table=with_winners(tmp_path, lambda entry: {"team_size": 2}), warning="does not say any_team_shape()") == 1


def test_the_option_holds_for_every_build_and_only_where_it_is_given(opened, rebuilt):
    assert team(1, "open", table=opened) == team(1, "open", table=opened, program=rebuilt) == 2
    assert team(1, table=opened, warning="does not say any_team_shape()") == 1


def test_the_flag_holds_only_for_the_build_that_was_tuned(tmp_path, rebuilt):
    tune(tmp_path / "t", "teams", 1, options=["--quick", "--any-team-shape"])
    assert team(1, table=tmp_path / "t") == 2
    assert team(1, table=tmp_path / "t", program=rebuilt, warning="on another build") == 1
    check = ["check", tmp_path / "t", "--quick", "--out"]
    assert re.search("^holds +teams", run(*check, tmp_path / "same", "--", SITES, "teams", 1).stdout, re.M)
    assert re.search("^stale +teams.*on another build", run(*check, tmp_path / "other", "--", rebuilt, "teams", 1, status=1).stdout, re.M)
    assert "team_shapes is 'any'" in tune(tmp_path / "t", "teams", 1, status=2).stderr


def test_an_entry_is_only_for_its_kernel_and_its_policy(opened):
    assert team(1, "twin", table=opened, warning="for other kernels") == 1
    assert team("auto", "open", table=opened, warning="made against team_size=1") == 1


def test_a_released_entry_changes_no_team_shape(opened):
    released = with_winners(opened, lambda entry: entry["facts"].pop("kernel") and {"team_size": 2})
    assert team(1, "open", table=released, warning="comes from an earlier teamtune") == 1


def test_a_job_on_another_cpu_gets_one_warning(tmp_path):
    tune(tmp_path, "owners", 64, options=ONLY_OPTIONS)
    table = with_winners(tmp_path, lambda entry: {})
    table.write_text(re.sub(r'"cpu": "[^"]*"', '"cpu": "another CPU"', table.read_text()))
    said = run_on_ranks(2, "owners", 64, program=SITES, env={**ONE_THREAD, "TEAMTUNE_TABLE": str(table)}).stderr
    assert said.count("warning") == 1 and "tuned for OpenMP on another CPU" in said


@pytest.mark.parametrize("label, coarse, fine", [("range", {"schedule": "dynamic", "chunk_size": 4096}, {"chunk_size": 4}), ("box", {"tile_0": 1024, "tile_1": 4}, {"tile_0": 4, "tile_1": 4})])
def test_an_entry_idles_no_threads_at_another_count_or_size(tmp_path, label, coarse, fine):
    tune(tmp_path, "owners", 4096, options=ONLY_OPTIONS)

    def busy(config, size, threads, warning=None):
        table = with_winners(tmp_path, lambda entry: config if entry["workload"] == label else {})
        env = {**SHOW, **ONE_THREAD, "OMP_NUM_THREADS": str(threads)}
        done = run("owners", size, program=SITES, env={**env, "TEAMTUNE_TABLE": str(table)})
        assert ("idle" in done.stderr) == bool(warning)
        return int(re.search(rf"{label}=(\d+)", done.stdout)[1])

    assert [busy(coarse, 4096, 2), busy(coarse, 4096, 8, "idle"), busy(coarse, 1024, 2, "idle"), busy(fine, 4096, 8)] == [1, 8, 2, 8]


@pytest.mark.parametrize("bitwise", [[], ["--bitwise"]])
def test_sums_repeat_and_ties_stay(tmp_path, bitwise):
    run("sweep", "--quick", *bitwise, *axes(chunk_size="auto,1,1024"), "--out", tmp_path, "--", SITES, "orders")
    ran = {label: {(line["config"]["schedule"], line["config"]["chunk_size"]) for line in measurements(tmp_path, "ok") if line["workload"] == label} for label in labels(tmp_path)}
    assert ran["tie"] == {("static", "auto")} and len(ran["most"]) == len(ran["counts"]) == 6
    assert {schedule for schedule, _ in ran["bins"]} == {"static"} and (not bitwise or len(ran["bins"]) == 1)
    assert ran["sum"] == {("static", size) for size in (["auto"] if bitwise else ["auto", 1, 1024])}
    for label, warning in [("sum", "differ from run to run"), ("tie", "break a tie")]:
        table = with_winners(tmp_path, lambda entry: {"schedule": "dynamic", "chunk_size": 1} if entry["workload"] == label else {})
        assert plain("orders", table=table, warning=warning) == plain("orders")


def test_launches_from_a_second_thread_end_nothing(tmp_path):
    before = plain("second_thread", "sites")
    assert tune(tmp_path / "sites", "second_thread", "sites").stdout.startswith(before) and "first" in labels(tmp_path / "sites")
    said = tune(tmp_path / "views", "second_thread", "views", status=3).stdout
    assert said.startswith(before) and "changes the View 'y'" in said and not measurements(tmp_path / "views", "crashed")


def test_a_label_that_is_not_utf8_is_tuned_and_found(tmp_path):
    tune(tmp_path, "beside", "label", options=[os.fsdecode(b"d\xe9p\xf4t"), *ONLY_OPTIONS], errors="replace")
    assert by_label(tmp_path)[r"d\xe9p\xf4t"]["best"]["form"] == 1
    said = run("beside", "label", program=SITES, env={"TEAMTUNE_TABLE": str(tmp_path)}).stderr
    assert re.findall("no entry for '(.*?)'", said) == ["before", "after"]
