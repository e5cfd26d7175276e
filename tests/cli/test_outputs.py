"""teamtune writes over no file but its own, and says when the disk is full."""

import shlex

import pytest
from support import *

FLAGS = ["--quick", "--time-from", r"took (\S+)", *axes(way="1,2")]
CLAIMED = BUILD / "tests" / "claimed_times"


@pytest.mark.parametrize("name", ["profile.json", "report.html"])
def test_a_profile_replaces_only_a_profile(tmp_path, name):
    profile = ["profile", "--out", tmp_path, "--"]
    (tmp_path / f"{name}.part").write_text("mine")
    for _ in range(2):
        run(*profile, PLAIN, "kernels", 1)
    said = run(*profile, "sh", "-c", f"{PLAIN} kernels 1; echo mine > {tmp_path / name}", status=2).stderr
    assert "Profile of" in said and f"{name} is no output of this command's" in said
    assert "would be overwritten" in refused(*profile, PLAIN, "kernels", 1)
    assert (tmp_path / name).read_text() == "mine\n" and (tmp_path / f"{name}.part").read_text() == "mine"


@pytest.mark.parametrize("name", ["table.json", "results.json", "report.html"])
def test_results_do_not_replace_what_the_command_has_made(tmp_path, name):
    tune = ["tune", *FLAGS, "--out", ".", "--", "sh", "-c", f"echo mine > {name}; echo took 1", "{way}"]
    assert "would be overwritten" in run(*tune, cwd=tmp_path, status=2).stderr
    assert "would be overwritten" in refused(*tune, cwd=tmp_path)
    assert (tmp_path / name).read_text() == "mine\n"
    (tmp_path / name).rename(tmp_path / "moved")
    assert "nothing was run" in run(*tune, cwd=tmp_path).stderr and len(entries(tmp_path)) == 1


@pytest.mark.parametrize("given, written, form", [("table.json", "table.json", "--header"), (".", "table.json", "--header"), (".", "journal.jsonl", "--t4")])
def test_an_export_does_not_replace_its_input(tmp_path, given, written, form):
    run("tune", *FLAGS, "--out", tmp_path, "--", "sh", "-c", "echo took 1", "{way}")
    before = (tmp_path / written).read_text()
    assert "would be overwritten" in refused("export", given, form, "--out", tmp_path / written, cwd=tmp_path)
    assert (tmp_path / written).read_text() == before


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("results")
    if run("-rm", "mount", "-t", "tmpfs", "none", folder, program="unshare", status=None).returncode != 0:
        pytest.skip("no user namespace can be made for a small disk")
    run("sweep", "triad", "--quick", *axes(elements=9), "--out", folder)
    return folder


@pytest.mark.parametrize("free_kib, arguments", [
    (0, ["profile", "--", PLAIN, "kernels", 1]),
    (80, ["profile", "--", "sh", "-c", f"head -c 70000 /dev/zero > more; {PLAIN} kernels 1"]),
    (0, ["sweep", "triad", "--quick", *axes(elements="1:9")]),
    (4, ["tune", "triad", "--quick", *axes(elements="1:9")]),
    (0, ["tune", *FLAGS, "--", "echo", "took", "{way}"]),
    (80, ["tune", *FLAGS, "--", "sh", "-c", "head -c 999999 /dev/zero > big 2> /dev/null", "{way}"]),
    (0, ["gate", "--baseline", CLAIMED, "--candidate", CLAIMED]),
    (0, ["gate", "--measure", "kernels", "--baseline", f"{PLAIN} kernels 1", "--candidate", f"{PLAIN} kernels 1"]),
    (0, ["merge", "RESULTS", "--out", "all"]),
    (0, ["report", "RESULTS", "--out", "page.html"]),
    (0, ["report", "RESULTS", "--specs", "specs"]),
    (0, ["export", "RESULTS", "--header", "--out", "table.hpp"]),
])
def test_a_full_disk_is_called_that(tmp_path, results, free_kib, arguments):
    command = shlex.join(str(results if word == "RESULTS" else word) for word in [TEAMTUNE, *arguments])
    script = f"mount -t tmpfs -o size=128k none {tmp_path}; cd {tmp_path}; head -c {128 - free_kib}K /dev/zero > filler; exec {command}"
    done = run("-rm", "sh", "-ec", script, program="unshare", env={"TMPDIR": str(tmp_path)}, status=3)
    assert "the disk is full" in done.stderr.splitlines()[-1]
