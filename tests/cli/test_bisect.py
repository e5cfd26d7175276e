"""bisect, on small repositories whose program spends the time that its commit says."""

import json
import re
import signal
import textwrap

import pytest
from processes import wait_until
from repositories import GIT, commit, git, repository
from support import *

BUILD_APP = "cp work built"
RUN_APP = f"{SPEND} $(cat built)"


@pytest.fixture
def code(tmp_path):
    return repository(tmp_path / "it's code")


def line_of(code, works):
    return [commit(code, f"Change {number}", {"work": work}) for number, work in enumerate(works)]


def arguments(good, *more, build=BUILD_APP):
    return ["bisect", "--good", good, "--bad", "HEAD", "--build", build, "--run", RUN_APP, "--measure", "wall", *more]


def files_of(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_it_skips_what_does_not_build_or_run_and_touches_nothing(code):
    hashes = line_of(code, [1, 1, 1, "unbuilt", "crash", 1, 1.3, 1.3, 1.3])
    (code / "work").write_text("an edit that is not committed")
    before = files_of(code)
    hooked = {"GIT_DIR": str(code / ".git"), "GIT_INDEX_FILE": str(code / ".git" / "index")}
    done = run(*arguments(hashes[0], build=f"! grep unbuilt work && {BUILD_APP}"), cwd=code, env=hooked)

    assert done.stdout.splitlines()[-1] == hashes[6] and "several" not in done.stdout
    assert re.search(r"^slower +1\.29", done.stdout, re.MULTILINE)
    assert f"skipped {hashes[4][:10]}: it newly fails" in done.stderr
    assert files_of(code) == before


def test_a_parent_that_does_not_build_is_a_suspect(code):
    hashes = line_of(code, [1, "unbuilt", 2])
    done = run(*arguments(hashes[0], build=f"! grep unbuilt work && {BUILD_APP}"), cwd=code, status=3)
    assert f"may also be from {hashes[1][:10]}" in done.stdout and f"the build of {hashes[1][:10]} failed: exit status 1: unbuilt" in done.stderr


def test_it_says_when_the_ends_do_not_differ_or_there_were_several_steps(code):
    hashes = line_of(code, [1, 1.2, 1.2, 2, 2])
    assert "do not differ" in run(*arguments(hashes[3]), cwd=code, status=1).stdout.splitlines()[-1]
    done = run(*arguments(hashes[0], "--format", "json"), cwd=code)
    table, last = done.stdout.splitlines()
    assert (last, round(json.loads(table)["rows"][0]["ratio"], 1)) == (hashes[1], 1.2)
    assert "several steps" in done.stderr and '"Change 3"' in done.stderr


def test_it_goes_into_a_merged_branch_and_has_the_submodules(code, tmp_path):
    library = repository(tmp_path / "library")
    commit(library, files={"work": 1})
    git(code, "submodule", "add", library, "app/library")
    good = commit(code)
    git(code, "switch", "-c", "side")
    commit(code)
    commit(code / "app" / "library", files={"work": 2})
    git(code, "add", "app")
    slow = commit(code, "Update the library")
    commit(code)
    git(code, "switch", "main")
    commit(code, "Meanwhile")
    git(code, "merge", "side")
    done = run(*arguments(good, build="cp library/work built"), cwd=code / "app")
    assert done.stdout.splitlines()[-1] == slow and "merged by" in done.stdout


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_it_resumes_after_a_stop(code, tmp_path, stop):
    hashes = line_of(code, [1, 1, 1, 2, 2])
    log, hold = tmp_path / "log", tmp_path / "hold"
    hold.touch()
    log.touch()
    command = arguments(hashes[0], build=f"git rev-parse HEAD >> {log}; while [ -e {hold} ] && [ $(wc -l < {log}) = 4 ]; do sleep 0.01; done; {BUILD_APP}")
    with subprocess.Popen([TEAMTUNE, *command], cwd=code, env=environment(), stderr=subprocess.DEVNULL) as first:
        wait_until(lambda: len(log.read_text().split()) == 4)
        assert "another bisect" in refused(*command, cwd=code)
        first.send_signal(stop)
    hold.unlink()
    done = run(*command, cwd=code)
    assert done.stdout.splitlines()[-1] == hashes[3]
    assert log.read_text().split() == [hashes[number] for number in (0, 4, 2, 3, 3)]
    assert f"{hashes[4][:10]} against {hashes[0][:10]}" not in done.stderr


def test_bad_input(code, tmp_path):
    hashes = line_of(code, [1, 2])
    assert "knows no commit v9" in refused(*arguments("v9"), cwd=code)
    assert "same commit" in refused(*arguments("HEAD"), cwd=code)
    assert "repository" in refused(*arguments("HEAD~1"), cwd=tmp_path)
    assert "failed: exit status 7" in run(*arguments("HEAD~1", build="exit 7"), cwd=code, status=2).stderr
    commit(code, files={"work": "crash"})
    assert "--bad cannot be compared with --good: it newly fails" in run(*arguments("HEAD~1"), cwd=code, status=2).stderr
    assert not (code / ".git" / "teamtune-bisect").exists()
    git(code, "switch", "--detach", hashes[0])
    assert "other way round" in refused(*arguments("main"), cwd=code)


def test_the_manuals_nightly_job(code, tmp_path):
    section = (ROOT / "docs" / "ci.md").read_text().split("## A nightly job")[1]
    start, job = re.findall(r"```\w+\n(.*?)```", section, re.DOTALL)[:2]
    measure, look, explain = map(textwrap.dedent, re.findall(r"run: \|\n((?: {10}.*\n)+)", job))
    variables = {**GIT, **preloaded(), **ONE_THREAD, **dict(re.findall(r"(BUILD|RUN): (.*)", job)), "PATH": f"{BUILD}:{os.environ['PATH']}"}

    def step(script, folder, status=0):
        return run("-ec", script, program="bash", cwd=folder, env=variables, status=status, stdin=subprocess.DEVNULL)

    git(tmp_path, "init", "--bare", "--initial-branch=main", "origin")
    git(code, "remote", "add", "origin", tmp_path / "origin")
    project = "cmake_minimum_required(VERSION 3.25)\nproject(app NONE)\nconfigure_file(app app COPYONLY)"
    commit(code, files={"CMakeLists.txt": project, "short.deck": "kernels"})
    step(start, code)
    hashes, statuses = [], []
    for night, day in enumerate([[20], [20], [20], [20, 30, 30], [30]]):
        hashes += [commit(code, files={"app": f"#!/bin/sh\nexec {PLAIN} $(cat $1) {work}"}) for work in day]
        git(code, "push", "origin", "main")
        runner = tmp_path / f"night{night}"
        git(tmp_path, "clone", "origin", runner)
        git(tmp_path, "clone", "--branch=history", "origin", runner / "history")
        step(measure, runner)
        statuses.append(step(look, runner, status=None).returncode)

    assert statuses == [0, 0, 0, 0, 1]
    found = step(explain, runner).stdout
    assert found.splitlines()[-1] == hashes[4] and re.search(r"^slower +1\.50.* slow$", found, re.MULTILINE)
    assert "Most time added: slow" in (runner / "changes.html").read_text() and (runner / "history.html").exists()
