"""What `tune`, `sweep` and `gate` leave of the user's files."""

import signal
import struct

import pytest
from processes import *
from views import snapshot

TIME = ["--quick", "--time-from", r"took (\S+)"]


def sweep(script, *options, ways="plain,other", out="out", **settings):
    return run("sweep", *TIME, *axes(way=ways), *options, "--out", out, "--", "sh", "-c", script, "sh", "{way}", **settings)


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_files_that_are_inherited_open_are_private_too(tmp_path):
    for name in ("read", "log", "both", "shared"):
        (tmp_path / name).write_text("first\nsecond\n")
    script = 'read a <&3; echo run >&4; read b <&5; echo run >&5; echo "$a $b" >&6; echo took 1'
    opened = 'exec 3<read 4>>log 5<>both 6>>shared; read skipped <&3; exec "$@"'
    run("-c", opened, "sh", TEAMTUNE, "sweep", *TIME, *axes(n="1,2"), "--shared-path", "shared", "--", "sh", "-c", script, "{n}", program="sh", cwd=tmp_path)
    assert (tmp_path / "log").read_text() == (tmp_path / "both").read_text() == "first\nsecond\n"
    assert set((tmp_path / "shared").read_text().splitlines()[2:]) == {"second first"}


RESTART = f'step=$(cat restart); exec 3> restart; echo "$step" >> seen; echo "$1" >> made; [ "$1" != hangs ] || {SPEND} forever; echo $((step + 1)) >&3; echo took 1'


@pytest.mark.parametrize("options", [[], ["--rewrites", "restart", "--rewrites", "made"]])
def test_each_run_starts_from_the_same_files_and_one_run_of_the_default_leaves_its_own(tmp_path, options):
    (tmp_path / "restart").write_text("1000\n")
    written = (tmp_path / "restart").stat().st_mtime_ns
    done = sweep(RESTART, *options, "--shared-path", "seen", ways="plain,hangs,other", cwd=tmp_path)
    assert (tmp_path / "restart").read_text() == "1000\n" and (tmp_path / "restart").stat().st_mtime_ns == written
    assert set((tmp_path / "seen").read_text().split()) == {"1000"} and len(measurements(tmp_path / "out", "timeout")) == 1
    assert (tmp_path / "made").read_text() == "plain\n"
    assert "note: the command rewrites or removes restart, which was left as it was" in done.stderr
    assert names(tmp_path) == ["made", "out", "restart", "seen"] and not list((tmp_path / "out").glob(".*"))


def test_without_a_view_the_last_run_is_the_defaults(tmp_path):
    sweep('echo "$1" > made; echo took 1', "--rewrites-nothing", ways="plain,a,b,c", cwd=tmp_path)
    assert (tmp_path / "made").read_text() == "plain\n"


def test_what_another_job_writes_meanwhile_stays(tmp_path):
    (tmp_path / "log").write_text("before\n")
    os.mkfifo(tmp_path / "pipe")
    script = 'echo run >> log; echo run > both; mkdir -p new/deep; echo run > new/deep/file; ln -s file new/deep/link; [ "$1" = plain ] || [ -e told ] || { cat pipe > told; }; echo took 1'
    job = subprocess.Popen([TEAMTUNE, "sweep", *TIME, *axes(way="plain,other"), "--shared-path", "told", "--out", "out", "--", "sh", "-c", script, "sh", "{way}"], cwd=tmp_path, env=environment())
    with open(tmp_path / "pipe", "w"), open(tmp_path / "log", "a") as log:
        log.write("other job\n")
        (tmp_path / "both").write_text("other job\n")
    assert job.wait(timeout=PATIENCE) == 0
    assert [(tmp_path / name).read_text() for name in ("log", "both", "new/deep/link")] == ["before\nother job\n", "other job\n", "run\n"]


def test_results_may_go_among_the_users_files(tmp_path):
    for name in (".state", "data"):
        (tmp_path / name).write_text("mine")
    sweep("echo run > .state; echo run > data; echo run >> .made; ls -A | grep -c teamtune > count; echo took 1", out=".", cwd=tmp_path)
    assert [(tmp_path / name).read_text() for name in (".state", "data", ".made", "count")] == ["mine", "mine", "run\n", "0\n"]


def test_a_script_that_empties_its_folder_spares_the_results(tmp_path):
    for ways in ("plain,first", "plain,second"):
        sweep("rm -r ./* && echo took 1", ways=ways, cwd=tmp_path)
    assert set(line["config"]["way"] for line in measurements(tmp_path / "out", "ok")) == {"plain", "first", "second"}


def test_a_gate_leaves_the_candidates_files_and_those_that_only_the_baseline_makes(tmp_path):
    (tmp_path / "input").write_text("mine")
    side = lambda name: f"echo {name} >> both; echo {name} >> {name}; rm input; echo took 1"
    done = run("gate", "--baseline", side("old"), "--candidate", side("new"), "--time-from", r"took (\S+)", cwd=tmp_path)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"input": "mine", "both": "new\n", "old": "old\n", "new": "new\n"}
    assert [line for line in done.stderr.splitlines() if line.startswith("note")] == ["note: the command rewrites or removes input, which was left as it was"]


@pytest.mark.parametrize("options", [[], ["--rewrites", "restart"]])
@pytest.mark.parametrize("with_guardian", [False, True])
def test_a_killed_teamtune_harms_nothing_and_its_folder_goes(tmp_path, options, with_guardian):
    (tmp_path / "restart").write_text("1000\n")
    os.mkfifo(tmp_path / "started")
    script = f": {tmp_path}; : > restart; echo $PPID > started; exec sleep 600"
    job = subprocess.Popen([TEAMTUNE, "sweep", *axes(way="1,2"), *options, "--out", "out", "--", "sh", "-c", script, "{way}"], cwd=tmp_path, env=environment())
    guardian = int((tmp_path / "started").read_text())
    job.send_signal(signal.SIGSTOP)
    if with_guardian:
        os.kill(guardian, signal.SIGKILL)
    job.kill()
    job.wait()
    wait_until(lambda: processes_using(tmp_path) == [])
    if with_guardian:
        assert list((tmp_path / "out").glob(".teamtune-files-*"))
        said = sweep("echo took 1", cwd=tmp_path, status=None).stderr
        assert ("what it held is in" in said) == (tmp_path / "restart.cut-off").exists() == bool(options)
    assert (tmp_path / "restart").read_text() == "1000\n" and not list(tmp_path.rglob(".teamtune-files-*"))


def elf(path, word_size=2, segments=()):
    """Enough of a program to be judged by."""
    header = struct.pack("<4sBB26xQ14xHH6x", b"\x7fELF", word_size, 1, 64, 56, len(segments))
    table, data = b"", b""
    for kind, content in segments:
        table += struct.pack("<I4xQ16xQ16x", kind, 64 + 56 * len(segments) + len(data), len(content))
        data += content
    path.write_bytes(header + table + data)
    path.chmod(0o755)


@pytest.mark.parametrize("kind, why", [
    ({}, "is statically linked"),
    ({"word_size": 1}, "is a 32-bit program"),
    ({"segments": [(3, b"/lib/ld.so\0"), (4, b"\4\0\0\0\0\0\0\0\4\0\0\0Go\0\0")]}, "is a Go program"),
])
def test_a_program_that_the_view_cannot_reach_is_refused(tmp_path, kind, why):
    elf(tmp_path / "app", **kind)
    (tmp_path / "data").write_text("mine")
    before = snapshot(tmp_path)
    tune = ["tune", *axes(way="1,2"), "--out", "out", "--"]
    for arguments in ([*tune, "env", "A=1", "./app", "{way}"], [*tune, "sh", "-c", "rm data; ./app {way} || true"],
                      ["gate", "--measure", "wall", "--baseline", "true", "--candidate", "./app"]):
        said = refused(*arguments, cwd=tmp_path)
        assert f"app {why}" in said and "--rewrites FILE, or give --rewrites-nothing" in said
    assert snapshot(tmp_path) == before
    run(*tune[:-1], *TIME, "--rewrites-nothing", "--", "sh", "-c", "./app {way}; echo took 1", cwd=tmp_path)


@pytest.mark.parametrize("options, said", [
    (["--rewrites", "."], "is not a plain file"),
    (["--rewrites", "a", "--rewrites-nothing"], "excludes"),
    (["--shared-path", ""], "the path is empty"),
])
def test_bad_options_are_refused(tmp_path, options, said):
    assert said in refused("tune", *axes(way="1,2"), *options, "--", "true", "{way}", cwd=tmp_path)
    assert "is for a command after --" in refused("tune", "triad", "--rewrites-nothing", cwd=tmp_path)
    assert names(tmp_path) == []
