"""A run is all that its command starts, and nothing else."""

import shlex

from support import *

OWN_TIME = ["--time-from", r"took (\S+)"]
GATE = shlex.join([str(TEAMTUNE), "gate", "--baseline", "echo took 1", "--candidate", "echo took 1", *OWN_TIME])


def test_children_that_teamtune_only_inherits_are_left_alone(tmp_path):
    os.mkfifo(tmp_path / "later")
    run("-c", f"cat later > heard 2> /dev/null & exec {GATE} > >(tee log)", program="bash", cwd=tmp_path)
    assert "No regression" in (tmp_path / "log").read_text()
    # This never ends where nobody is reading.
    run("-c", "echo alive > later", program="sh", cwd=tmp_path)


def test_output_is_read_to_its_end(tmp_path):
    script = 'exec > >(sleep 0.05; tee log) 2> >(sleep 0.05; cat >&2); echo took 2; [ $0 = works ] || { echo last words >&2; exit 7; }'
    done = run("sweep", "--quick", *OWN_TIME, *axes(way="works,fails"), "--out", "out", "--", "bash", "-c", script, "{way}", cwd=tmp_path)
    assert entries(tmp_path / "out")[0]["seconds"] == 2 and (tmp_path / "log").read_text() == "took 2\n"
    assert "exit status 7: last words" in done.stderr


def test_work_that_is_left_to_a_child_counts(tmp_path):
    # Each begins only once the command itself has gone.
    work = f"while kill -0 $$; do sleep 0.01; done 2> /dev/null; {SPEND}"
    script = f'case $0 in child) ({work} 0.1) & ;; detached) setsid sh -c "{work} 0.1" > /dev/null 2>&1 & ;; endless) ({work} forever) & ;; esac'
    run("sweep", "--quick", *axes(way="plain,child,detached,endless"), "--out", tmp_path, "--", "sh", "-c", script, "{way}")
    found = {line["config"]["way"]: line for line in measurements(tmp_path)}
    assert {round(seconds - found["plain"]["seconds"][0], 6) for way in ("child", "detached") for seconds in found[way]["seconds"]} == {0.1}
    assert found["endless"]["status"] == "timeout"
