"""What a run prints at its end."""

import re

from support import *

MANY = ["tune", "gemv", "--quick", *axes(rows="40:57", cols=64, lanes="1,8", row_block=1, team_size="auto", scratch="none", form="team_per_row")]


def test_many_problems_end_in_one_table_with_the_largest_gain_first(tmp_path):
    run(*MANY, "--out", tmp_path / "run")
    lines = journal(tmp_path / "run")
    for line in lines:
        if "finalists" in line:
            first = line["finalists"][0]
            line["finalists"] = [
                {**first, "config": {**first["config"], "lanes": lanes}, "seconds": [1e-3 / gain * (1 + 1e-3 * (i % (2 + gain))) for i in range(len(first["seconds"]))]}
                for lanes, gain in ((1, 1), (8, 1 + line["problem"]["rows"] % 7))]
    write_journal(tmp_path / "run", lines)

    said = run(*MANY, "--out", tmp_path / "run").stdout
    rows = re.findall(r"^ *(\S+)x +(\S+) to (\S+) .* gemv rows=(\d+) .* lanes=8$", said, re.MULTILINE)
    assert [round(float(row[0])) for row in rows] == [1 + int(row[3]) % 7 for row in rows] == sorted((1 + size % 7 for size in range(40, 58) if size % 7), reverse=True)
    assert all(float(low) < float(high) for _, low, high, _ in rows)
    assert "No gain over the default: 3 other problems, of gemv." in said and len(said.splitlines()) < 32
    assert run(*MANY, "--details", "--out", tmp_path / "run").stdout.count("  default ") == 18


def test_the_next_commands_work(tmp_path):
    def follow(said):
        return run("-c", said.splitlines()[-1], program="sh", cwd=tmp_path, env={"OMP_PROC_BIND": None, "OMP_PLACES": None}).stdout

    quick = run("tune", "erratic", "--quick", *axes(rows=64, fault="none", pause_us=200), program=TEST_WORKLOADS, cwd=tmp_path)
    full = follow(quick.stdout)
    assert "erratic rows=64" in full and "quick" not in full and "not bound" not in full
    assert "speed-up 20.00x" in full and "pause_us=200" in follow(full)


def test_a_kind_of_failure_gets_one_line_after_the_results(tmp_path):
    done = run("sweep", "faulty", "--quick", *axes(fault="none,off", team_size="auto,2"), "--out", tmp_path, program=TEST_WORKLOADS)
    assert "wrong" not in done.stderr and "wrong, for one: " in done.stdout
    assert "2 configs of faulty with fault=off gave wrong results, and cannot win.\n" in done.stdout
