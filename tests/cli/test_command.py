"""`tune` and `sweep` for a command with {name} in it, and `run` under their table."""

import shlex
import signal
import sys

import pytest
from processes import *

READ = ["--time-from", r"took (\S+) s", "--result-from", r"result (\S+)"]
# The time is the one that it claims, so that no test depends on the machine.
SCRIPT = f"""
echo "$1" >> "$0.log"
case "$1" in
  plain) echo "result 1.5"; echo "took 4 s";;
  quick) echo "result 1.50000000000001"; echo "took 2 s" >&2;;
  wrong) echo "result 1.6"; echo "took 1 s";;
  nan) echo "result nan"; echo "took 1 s";;
  twice) echo "result 1.5 result 1.5"; echo "took 1 s";;
  fails) echo "result 1.5"; echo "took 1 s"; echo "out of luck" >&2; exit 7;;
  silent) echo "result 1.5";;
  zero) echo "result 1.5"; echo "took 0 s";;
  fickle) echo "result 1.$(($(grep -c fickle "$0.log") > 3 ? 6 : 5))"; echo "took 1 s";;
  hangs) setsid sleep 600 & echo $! > "$0.pid"; {SPEND} forever;;
esac
"""


@pytest.fixture
def app(tmp_path):
    file = tmp_path / "app"
    file.write_text("#!/bin/sh" + SCRIPT)
    file.chmod(0o755)
    return file


def shared(app):
    return ["--shared-path", app.with_suffix(".log"), "--shared-path", app.with_suffix(".pid")]


def runs_of(app):
    return app.with_suffix(".log").read_text().split()


def statuses(folder):
    return {line["config"]["way"]: line["status"] for line in measurements(folder)}


@pytest.mark.parametrize("command", ["tune", "sweep"])
def test_only_a_run_that_works_and_agrees_can_win(tmp_path, app, command):
    out = tmp_path / "out"
    done = run(command, *READ, *shared(app), *axes(way="plain,wrong,nan,twice,fails,silent,zero,fickle,hangs,quick"), "--out", out, "--", app, "{way}")
    (entry,) = validate_folder(out)
    assert (entry["workload"], entry["best"], entry["default"], entry["verdict"]) == ("app", {"way": "quick"}, {"way": "plain"}, "gain")
    assert entry["speedup"] == pytest.approx(2) and entry["processes"] >= 5 and "verified" not in entry
    assert statuses(out) == {"plain": "ok", "quick": "ok", "fails": "crashed", "hangs": "timeout", **dict.fromkeys(["wrong", "nan", "twice", "silent", "zero", "fickle"], "wrong")}
    assert "exit status 7: out of luck" in done.stderr and "result 1 is 1.6, and the default's 1.5" in done.stderr
    assert not Path("/proc", app.with_suffix(".pid").read_text().strip()).exists()
    assert f"run it as: {app} quick" in done.stdout and f"{app} quick" in (out / "report.html").read_text()
    assert run("run", out, "--", app, "{way}").stdout == "result 1.50000000000001\n"


@pytest.mark.parametrize("options, winner", [([], "quick"), (["--any-results"], "wrong"), (["--bitwise"], "plain")])
def test_results_count_though_nobody_names_them(tmp_path, app, options, winner):
    done = run("sweep", "--quick", *READ[:2], *options, *axes(way="plain,wrong,quick"), "--out", tmp_path / "out", "--", app, "{way}")
    assert validate_folder(tmp_path / "out")[0]["best"] == {"way": winner}
    assert ("it printed 'result 1.6', where a plain run printed 'result 1.5'" in done.stderr) == (winner != "wrong")
    (program,) = json.loads((tmp_path / "out" / "table.json").read_text())["programs"]
    assert program["speedup"] == pytest.approx({"plain": 1, "quick": 2, "wrong": 4}[winner])


@pytest.mark.parametrize("end", ["\n", "\0"])
def test_a_config_that_writes_another_file_cannot_win(tmp_path, end):
    script = f'printf "cells $(($0 / 3 + 10))\\{ord(end):o}" > cells; echo part > part$0; [ $0 != 1 ] || echo part > part0; echo "version 2, took $((4 - $0)) s"'
    run("sweep", "--quick", *READ[:2], *axes(way="1,2,3"), "--out", "out", "--", "sh", "-c", script, "{way}", cwd=tmp_path)
    assert statuses(tmp_path / "out") == {1: "ok", 2: "ok", 3: "wrong"} and (tmp_path / "cells").read_text() == "cells 10" + end


def test_wall_time_wins_unverified(tmp_path):
    done = run("tune", "--quick", *axes(seconds="0.2,0.01"), "--out", tmp_path, "--", SPEND, "{seconds}")
    (entry,) = entries(tmp_path)
    assert entry["default_seconds"] - entry["seconds"] == pytest.approx(0.19) and entry["verified"] is False and "unverified" in done.stdout
    assert entry["best"] == {"seconds": 0.01}


def test_a_tolerance_lets_results_differ(tmp_path, app):
    run("tune", *READ, *axes(way="plain,wrong"), "--tolerance", "0.1", "--out", tmp_path / "out", "--", app, "{way}")
    assert entries(tmp_path / "out")[0]["best"] == {"way": "wrong"}


def test_the_same_command_resumes_and_a_wider_axis_is_checked_against_the_default(tmp_path, app):
    tune = lambda ways, *more, **options: run("sweep", *READ, *shared(app), *more, *axes(way=ways), "--out", tmp_path / "out", "--", app, "{way}", cwd=tmp_path, **options)
    tune("plain,fails")
    before = runs_of(app)
    tune("plain,fails")
    assert runs_of(app) == before
    tune("plain,fails,wrong,quick")
    assert statuses(tmp_path / "out")["wrong"] == "wrong" and runs_of(app).count("fails") == 1
    tune("plain,fails", "--retry-failed")
    assert runs_of(app).count("fails") == 2
    tune("wrong,plain")
    assert [entry["best"]["way"] for entry in entries(tmp_path / "out")] == ["quick", "wrong"]
    assert "whose tolerance is" in tune("plain,wrong", "--tolerance", "0.5", status=2).stderr


def edit(file, text):
    file.write_text(text)
    os.utime(file, (time.time() + 60,) * 2)


def test_results_are_not_given_again_in_silence_for_files_that_have_changed(tmp_path):
    for name, seconds in [("app_a", 2), ("app_b", 1)]:
        (tmp_path / name).write_text(f"#!/bin/sh\necho took {seconds} s")
        (tmp_path / name).chmod(0o755)
    (tmp_path / "deck").touch()
    tune = lambda **options: run("tune", *READ[:2], *axes(v="a,b"), "--out", "out", "--", "sh", "-c", "./app_{v} -i=deck", cwd=tmp_path, **options).stderr
    tune()
    assert "nothing was run" in tune() and "a pipe cannot be read again" in tune(input="piped")
    with open(tmp_path / "deck") as deck:
        assert "nothing was run" not in tune(stdin=deck)
    edit(tmp_path / "deck", "more atoms")
    assert "warning: deck has changed" in tune()
    edit(tmp_path / "app_b", "#!/bin/sh\nexit 1")
    assert "./app_b has changed" in tune(status=2)


def test_a_stop_blames_nothing(tmp_path, app):
    clock.hold_after(0)
    job = subprocess.Popen([TEAMTUNE, "sweep", *shared(app), *axes(way="hangs,quick"), "--out", tmp_path / "out", "--", app, "{way}"], stderr=subprocess.PIPE, text=True, env=environment())
    wait_until(clock.is_held)
    job.send_signal(signal.SIGINT)
    assert "the same command resumes" in job.communicate(timeout=PATIENCE)[1] and job.returncode == 3 and not measurements(tmp_path / "out")


def test_values_arrive_as_typed_and_rules_leave_configs_out(tmp_path):
    record = 'for word; do printf "<%s>" "$word"; done >> seen; echo >> seen; echo took 1 s'
    values = ["007", "4Ki", "$(touch hit); a b", "", "x\\,y", "1:2"]
    run("sweep", "--quick", *READ[:2], *axes(v=",".join(values), n="1,3"), "--where", "n * 2 <= 2 or v == '007'", "--shared-path", "seen", "--shared-path", "hit", "--out", "out", "--",
        "sh", "-c", record, "sh", "{v}", "--n={n}{{v}}", cwd=tmp_path)
    seen = set((tmp_path / "seen").read_text().splitlines())
    assert seen == {f"{value}<--n=1{{v}}>" for value in ["<007>", "<4Ki>", "<$(touch hit); a b>", "", "<x,y>", "<1>", "<2>"]} | {"<007><--n=3{v}>"}
    assert len(measurements(tmp_path / "out", "skipped")) == 6 and not (tmp_path / "hit").exists()
    assert shlex.split(entries(tmp_path / "out")[0]["facts"]["cpp"]) == ["sh", "-c", record, "sh", "007", "--n=1{v}"]


@pytest.mark.parametrize("command, option, printed", [
    ("tune", "--time-from", "0.2 s,90 ms,0:01.5"),
    ("sweep", "--rate-from", "900 MB/s,1.2 GB/s,950 kB/s"),
    ("tune", "--time-from", "100 steps/s,200 steps/s,50 steps/s"),
])
def test_the_winner_goes_by_the_figure_in_its_unit(tmp_path, command, option, printed):
    script = f'echo "sum 1.5 and figure $(echo {printed} | cut -d, -f{{way}})"'
    run(command, "--quick", option, r"figure (\S+)", *axes(way="1,2,3"), "--out", tmp_path, "--", "sh", "-c", script)
    assert entries(tmp_path)[0]["best"] == {"way": 2} and len(measurements(tmp_path, "ok")) == 3


@pytest.mark.parametrize("pauses", ["5,20", "20,5"])
def test_a_bare_rate_that_is_given_as_a_time_makes_no_winner(tmp_path, pauses):
    script = f"{SPEND} " + "$(({pause} * 10))e-3; echo rate $((1000 / {pause}))"
    done = run("tune", "--quick", "--time-from", r"rate (\S+)", *axes(pause=pauses), "--out", tmp_path, "--", "sh", "-c", script, status=2)
    assert "likely a rate; if so, give --rate-from" in done.stderr
    assert all(line["config"] == {"pause": int(pauses.split(",")[0])} for line in measurements(tmp_path, "ok"))


def test_children_get_all_the_cpus(tmp_path):
    count = [sys.executable, "-ISc", "import os; print(len(os.sched_getaffinity(0)))"]
    run("sweep", "--quick", "--time-from", r"\d+", *axes(unused="1,2"), "--out", tmp_path, "--", *count, "{unused}")
    assert entries(tmp_path)[0]["seconds"] == pytest.approx(len(os.sched_getaffinity(0)))
    assert int(run("run", tmp_path, "--", *count).stdout) == len(os.sched_getaffinity(0))


@pytest.mark.parametrize("options, said", [
    (axes(other="1,2"), "the command has {way}"),
    (axes(way="plain", other="1,2"), "the command has no {other}"),
    ([*axes(way="plain"), "--time-from", "("], "not a regular expression"),
    ([*axes(way="silent,plain"), *READ], "no line of its output matches --time-from"),
    ([*axes(way="nan,plain"), *READ], "captured 'nan'"),
    ([*axes(way="1,2"), "--where", "way > 1"], "the default, way=1, is ruled out"),
    ([*axes(way="1,2"), "--where", "wya > 0"], "did you mean 'way'"),
    ([*axes(way="1:100000")], "limit of 10000 values"),
    ([*axes(way="1,2"), "--ranks", "2"], "put the launcher in the command"),
])
def test_bad_input_is_refused_and_leaves_nothing(tmp_path, app, options, said):
    assert said in refused("tune", *options, "--out", tmp_path / "out", "--", app, "{way}")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("way, said", [("fails", "failed: exit status 7: out of luck"), ("fickle", "does not repeat")])
def test_a_default_that_fails_ends_the_run(tmp_path, app, way, said):
    assert said in run("tune", *READ, *shared(app), *axes(way=f"{way},plain"), "--out", tmp_path / "out", "--", app, "{way}", status=3).stderr
    assert entries(tmp_path / "out") == []


def test_run_gives_the_table_and_the_commands_own_status(tmp_path):
    run("tune", "triad", "--quick", *axes(elements=9), "--out", tmp_path)
    assert run("run", tmp_path, "--", "sh", "-c", 'cat; echo "$TEAMTUNE_TABLE"; exit 42', input="in\n", status=42).stdout == f"in\n{tmp_path}\n"
    run("run", tmp_path, "--", "sh", "-c", "kill -SEGV $$", status=-signal.SIGSEGV)
    assert "has no entry with a value" in refused("run", tmp_path, "--", "echo", "{way}")
    assert "cannot read" in refused("run", tmp_path / "absent", "--", "true")


def test_a_program_that_only_writes_a_file_is_said_to_have_the_same_files(tmp_path):
    done = run("tune", "--quick", *axes(seconds="0.05,0"), "--out", "out", "--", "sh", "-c", f"{SPEND} {{seconds}}; seq 1.5 9 > u.dat", cwd=tmp_path)
    assert "with the same files" in done.stdout
