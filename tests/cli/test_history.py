"""history add and history show."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from profiles import profile
from repositories import add, commit, git, launch, repository
from support import ONE_THREAD, PLAIN, ROOT, SMALL_GEMV, refused, run, validator


@pytest.fixture
def store(tmp_path):
    return tmp_path / "store"


def show(store, *options, cwd=None, status=0):
    return json.loads(run("history", "show", store, "--json", *options, cwd=cwd or store.parent, status=status).stdout)


def steps(store, *options, **more):
    return [(step["name"], step["commit"], round(step["ratio"], 1)) for step in show(store, *options, **more)["steps"]]


def times(number, first=5):
    return {"flat": 10, "solve": 15 if number >= first else 10}


def test_git_gives_the_order_whatever_the_dates_say(tmp_path, store):
    code = repository(tmp_path / "code")
    hashes = [commit(code, f"Change {number}", GIT_COMMITTER_DATE=f"{2030 - number}-01-01T00:00:00Z") for number in range(10)]
    for number in (3, 9, 0, 5, 1, 7, 2, 8, 4, 6):
        add(store, f"HEAD~{9 - number}", times(number), cwd=code)

    (step,) = show(store, cwd=code)["steps"]
    assert (step["name"], step["commit"], step["good"], step["kind"]) == ("solve", hashes[5], hashes[4], "step")
    assert 1.47 < step["interval"][0] < step["ratio"] < step["interval"][1] < 1.53
    assert f"{hashes[5][:10]}  Change 5\n  slower       solve: 1.5" in run("history", "show", store, "--repo", code).stdout
    git(code, "switch", "--orphan", "history")
    commit(code)
    assert steps(store, cwd=code) == [("solve", hashes[5], 1.5)]


def test_other_branches_are_left_out_and_a_shallow_clone_loses_nothing(tmp_path, store):
    code = repository(tmp_path / "code")
    for number in range(10):
        add(store, commit(code, GIT_COMMITTER_DATE=f"2020-01-{10 + number}T00:00:00Z")[:8], times(number))
    first_slow = git(code, "rev-parse", "HEAD~4")
    git(tmp_path, "clone", "--depth=2", f"file://{code}", "shallow")
    git(code, "switch", "-c", "side", "HEAD~8")
    for _ in range(3):
        add(store, commit(code, "Slow"), {"flat": 99}, cwd=code)

    found = show(store, "--branch", "main", cwd=code)
    assert [step["commit"] for step in found["steps"]] == [first_slow] and "3 commits off" in found["notes"][0]
    assert ("solve", first_slow[:8], 1.5) in steps(store, cwd=tmp_path / "shallow")


def test_without_git_the_dates_give_the_order(store):
    for number in (3, 9, 0, 5, 1, 7, 2, 8, 4, 6):
        date = f"2024-03-01T{number + 5:02}:00:00+05:00" if number % 2 else f"2024-03-01 {number:02}:00:00"
        add(store, f"../v{9 - number}", times(number), date=date)
    assert steps(store) == [("solve", "../v4", 1.5)]
    assert len(list(store.glob("launches/*/*.json"))) == 10


@pytest.mark.parametrize("fact", ["host_name", "num_cpus", "compiler", "KOKKOS_COMPILER_GNU"])
def test_a_change_of_machine_or_compiler_is_no_regression(store, fact):
    for number in range(10):
        add(store, number, times(number), **{fact: 1 + number // 5})
    found = show(store, "--fail-on-new", "--since", 4)
    (change,) = found["machine_changes"]
    assert (found["steps"], change["commit"], change["facts"]) == ([], "5", {fact: ["1", "2"]})


def test_runners_with_ever_new_names_are_one_machine_unless_the_user_names_them(store):
    for number in range(10):
        add(store, number, times(number), "--machine", "debug", host_name=f"runner-{number}")
        add(store, number, times(0), "--machine", "release", host_name=f"runner-{number}")
    found = show(store)
    assert [(step["commit"], step["machine"]) for step in found["steps"]] == [("5", "debug")] and found["machine_changes"] == []


def test_programs_that_share_a_name_are_kept_apart(store):
    for number in range(10):
        add(store, number, times(0), executable=f"/job{number}/dense")
        if number > 2:
            add(store, number, {"solve": 100}, executable=f"/job{number}/sparse")
    assert steps(store) == []


def test_only_a_new_regression_fails_the_job(store):
    statuses = []
    for number in range(10):
        add(store, number, {**times(number), "mended": 1 if number >= 3 else 2})
        statuses.append(run("history", "show", store, "--fail-on-new", status=None).returncode)
    assert statuses == [0] * 7 + [1, 0, 0]
    assert [step["fails"] for step in show(store, "--fail-on-new", "--since", 2, status=1)["steps"]] == [False, True]
    assert steps(store, "--filter", "mend") == [("mended", "3", 0.5)] and len(steps(store, "--threshold", "60%")) == 1


def test_a_machine_that_lags_fails_the_job_too_and_so_does_a_new_error(store):
    statuses = []
    for number in range(1, 11):
        add(store, number, times(0), "--machine", "ahead", date=f"2030-01-{number + 10}")
        add(store, number - 1, times(number - 1), "--machine", "behind", date=f"2030-01-{number + 9}")
        statuses.append(run("history", "show", store, "--fail-on-new", status=None).returncode)
    assert statuses == [0] * 7 + [1, 0, 0]
    for number, status, failures in ((11, 1, ["solve"]), (12, 0, [])):
        add(store, number, {"flat": 10, "solve": 0}, "--machine", "ahead", date=f"2030-01-{number + 10}")
        assert show(store, "--fail-on-new", status=status)["new_failures"] == failures


def test_jobs_that_add_at_once_lose_nothing_and_count_nothing_twice(tmp_path, store):
    files = [launch(tmp_path / f"{number}.json", times(0)) for number in range(8)]
    with ThreadPoolExecutor(16) as jobs:
        list(jobs.map(lambda file: run("history", "add", store, file, "--commit", "v1", cwd=tmp_path), files * 2))
    assert show(store)["launches"] == 8
    assert "added 0 launches of v1; it already had 8" in run("history", "add", store, *files, "--commit", "v1", cwd=tmp_path).stdout


def test_two_clones_of_a_store_merge_without_conflict(tmp_path):
    commit(repository(tmp_path / "origin"))
    for job in ("a", "b"):
        git(tmp_path, "clone", "origin", job)
        add(tmp_path / job, "v1", times(0), date=job)
        git(tmp_path / job, "add", ".")
        commit(tmp_path / job)
    git(tmp_path / "a", "pull", "--rebase", tmp_path / "b")
    assert show(tmp_path / "a")["launches"] == 2


def test_results_folders_and_profiles_are_kept_and_compared(tmp_path, store):
    run("sweep", *SMALL_GEMV, "--out", tmp_path / "swept")
    _, taken = profile(tmp_path / "profile", PLAIN, "kernels", env=ONE_THREAD)
    run("history", "add", store, tmp_path / "swept", "--commit", "swept", cwd=tmp_path)
    for number in range(8):
        twice = 2 if number >= 4 else 1
        kernel = {**taken["kernels"][0], "name": f"flux.cpp:{10 + number}", "launches": 4 * twice, "seconds": twice, "registers": 32 * twice}
        (tmp_path / "edited.json").write_text(json.dumps({**taken, "kernels": [kernel], "date": f"2030-01-0{number + 1}"}))
        run("history", "add", store, tmp_path / "edited.json", "--commit", number, cwd=tmp_path)

    for file in store.glob("launches/*/*"):
        validator("history").validate(json.loads(file.read_text()))
    (step,) = show(store)["steps"]
    assert (step["name"], step["commit"]) == ("flux.cpp:17", "4")
    assert step["note"] == "launched 2 times as often, and one launch takes 1 times as long; registers 32 -> 64"
    assert "registers 32 -> 64" in run("compare", "--baseline", store / "launches/3", "--candidate", store / "launches/4", status=3).stdout


def test_a_store_of_version_1_opens_whole(tmp_path):
    found = show(ROOT / "tests" / "released" / "history", cwd=tmp_path)
    assert (found["launches"], [(step["name"], step["commit"], round(step["ratio"], 1)) for step in found["steps"]]) == (6, [("slow", "v4", 2.0)])


def test_bad_input_is_refused_and_loses_nothing(tmp_path, store):
    good = launch(tmp_path / "good.json", times(0))
    (tmp_path / "cut.json").write_text(good.read_text()[:-9])
    assert "cut short" in refused("history", "add", store, good, tmp_path / "cut.json", "--commit", "v1", cwd=tmp_path)
    assert "knows no HEAD" in refused("history", "add", store, good, "--commit", "HEAD", cwd=tmp_path)
    assert "name the history's folder first" in refused("history", "add", good, good, "--commit", "v1", cwd=tmp_path)
    assert "holds no history" in refused("history", "show", store) and not store.exists()

    add(store, "v1", times(0))
    assert "would be overwritten" in refused("history", "show", store, "--out", good)
    assert "--commit-url" in refused("history", "show", store, "--commit-url", "javascript:{commit}")
    (file,) = store.glob("launches/*/*")
    shutil.copy(file, file.with_name("later.json"))
    file.with_name("later.json").write_text(file.read_text().replace('"version": 1', '"version": 2'))
    assert "later.json: it is of version 2" in refused("history", "show", store)
