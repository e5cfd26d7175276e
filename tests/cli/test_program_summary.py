"""What the journal and the terminal say of a tuned application's kernels."""

import re

import pytest
from sites import *

INSTRUMENTED = BUILD / "tests" / "instrumented"


def surveys(folder):
    validate_folder(folder)
    return [line for line in journal(folder) if line["kind"] == "survey"]


def test_a_survey_has_each_sites_launches_and_is_kept_by_a_resumed_run_and_by_merge(tmp_path):
    for _ in range(2):
        tune(tmp_path / "t", "beside", "sound", options=["before", "after", *ONLY_OPTIONS])
        survey = surveys(tmp_path / "t")[-1]
        sites = {site["workload"]: site for site in survey["sites"]}
        assert (survey["program"], survey["processes"], len(sites)) == ("sites", 1, 3)
        assert all(site["launches"] == 3 and site["seconds"] == pytest.approx(12e-3, rel=0.1) for site in sites.values())
        assert {name: site.get("reason") for name, site in sites.items()} == {"before": None, "middle": "the command names other sites", "after": None}
        assert sites["before"]["machine"] == survey["machine"] and "machine" not in sites["middle"]
    for _ in range(2):
        run("merge", tmp_path / "t", "--out", tmp_path / "merged")
        assert surveys(tmp_path / "merged") == [survey]


def test_each_command_of_a_folder_has_its_own_savings(tmp_path):
    for launches in (10, 30):
        said = tune(tmp_path, "planted", "none", 1, launches, options=ONLY_OPTIONS).stdout
        assert float(re.search(r"planted size=20: \S+x, which saves about (\S+) ms a run", said)[1]) == pytest.approx(3 * launches, rel=0.05)
    saved = re.findall(r'Estimated for 1 winner.*?>([\d.]+) ms\n', (tmp_path / "report.html").read_text())
    assert [float(milliseconds) for milliseconds in saved] == pytest.approx([30, 90], rel=0.05)


def test_ranks_are_counted_so_that_their_launches_are_not_added_up(tmp_path):
    run("tune", "--quick", "--out", tmp_path, "--", *mpiexec(2), SITES, "ranks", os.devnull, env=ONE_THREAD)
    survey = surveys(tmp_path)[-1]
    launches = sorted((site["workload"], site["launches"]) for site in survey["sites"])
    assert (survey["program"], survey["processes"], launches) == ("sites", 2, [("alike", 2), ("apart", 1), ("apart", 1), ("lonely", 1)])
    assert re.search(r'data-name="alike".*?</span><td class="n">1<td', (tmp_path / "report.html").read_text())


def test_kernels_that_were_never_tuned_have_their_reason(tmp_path):
    clock.set_tick(1e-6)
    tune(tmp_path, "shares", 40, options=["--quick", "--budget", "5s"], program=INSTRUMENTED)
    untuned = [site for site in surveys(tmp_path)[-1]["sites"] if "machine" not in site]
    assert [(site["launches"], site["reason"]) for site in untuned] == [(1, "it takes under 0.05% of the kernels' time")] * 9
    assert "It takes under 0.05% of the kernels' time <span class=\"dim\">9 problems" in (tmp_path / "report.html").read_text()


def test_a_programs_own_figure_is_not_held_against_the_estimates(tmp_path):
    command = ["sh", "-c", f"{SITES} planted none 1 5 && echo took 2 s"]
    run("tune", *ONLY_OPTIONS, "--time-from", r"took (\d+ s)", "--out", tmp_path, "--", *command)
    page = (tmp_path / "report.html").read_text()
    assert "Estimated for 1 winner" in page and "Remainder" not in page and "no gain that whole runs can show" in page


def test_a_survey_that_makes_no_sense_is_refused(tmp_path):
    tune(tmp_path, "beside", "sound", options=ONLY_OPTIONS)
    write_journal(tmp_path, [{**line, "processes": 0} if line["kind"] == "survey" else line for line in journal(tmp_path)])
    assert "a survey needs a process" in refused("report", tmp_path, "--out", tmp_path / "page.html")


def test_winners_are_printed_as_cpp_under_their_file_and_line(tmp_path):
    command = ["sizes", *[100 * 2**n for n in range(5)]]
    options = [*ONLY_OPTIONS, "--any-results"]
    tune(tmp_path, *command, options=options)
    lines = journal(tmp_path)
    for finalist in (finalist for line in lines for finalist in line.get("finalists", [])):
        finalist["facts"].update(cpp="auto policy = 1;\n  launch(\x1b);", source="src/square.cpp:83", made_of="bookkeeping")
    write_journal(tmp_path, lines)
    winner = r"^  src/square.cpp:83: square size=\d+: .*\n    auto policy = 1;\n      launch\(\\x1b\);$"
    brief, whole = (tune(tmp_path, *command, options=options + more).stdout for more in ([], ["--details"]))
    assert [len(re.findall(winner, said, re.M)) for said in (brief, whole)] == [3, 5]
    assert "and 2 more, which report.html has, as does --details" in brief
    assert "bookkeeping" not in whole + (tmp_path / "report.html").read_text()


def test_one_cause_of_a_missed_gain_is_told_once(tmp_path):
    tune(tmp_path / "t", "sizes", *[100 * 2**n for n in range(5)], options=[*ONLY_OPTIONS, "--any-results"])
    lines, winners = journal(tmp_path / "t"), entries(tmp_path / "t")
    for line in lines:
        for finalist in line.get("finalists", []) if line.get("problem", {}).get("size", 0) > 200 else []:
            if finalist["config"] == winners[0]["best"]:
                finalist["facts"]["needs"] = "if it is safe: tune with --open"
    for entry in winners[:2]:
        about = {"machine": entry["machine"]["id"], "workload": entry["workload"], "problem": entry["problem"]}
        lines.append({"kind": "left_out", **about, "config": entry["best"], "reason": f"on launch {entry['problem']['size']}, x is wrong"})
    write_journal(tmp_path / "t", lines)
    said = run("merge", tmp_path / "t", "--out", tmp_path / "merged").stdout
    assert re.search(r"^3 problems would gain, if it is safe: tune with --open\.\n(  \S+x \(.*\)  square size=\d+: pause=0\n){3}", said, re.M)
    assert re.search(r"^2 winners are left out, .*: on launch 100, x is wrong\.\n(  square size=[12]00: pause=0\n){2}", said, re.M)
    assert said.count("--open") == said.count("x is wrong") == 1
