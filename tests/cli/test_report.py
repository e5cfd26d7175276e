import csv
import re
import xml.etree.ElementTree as xml

import pytest
from browsers import chromium, draw_all, shown
from repositories import add, commit, git, repository
from support import *

AWKWARD = ['</script><img src=x onerror="document.title=1">', "=1+1", "constructor", "__proto__", "$rows", "a'b\\", "<!--é ${x}"]


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("downloads")) as driver:
        yield driver


def show(browser, page):
    """Draws every chart, and gives the texts inside each, by title."""
    browser.get("about:blank")
    browser.get_log("performance")
    browser.get(page.as_uri())
    draw_all(browser)
    assert browser.get_log("browser") == []
    events = [json.loads(line["message"])["message"] for line in browser.get_log("performance")]
    requests = {event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"}
    assert {url for url in requests if not url.startswith("data:")} == {page.as_uri()}
    charts = {}
    for title, state, marks, texts in browser.execute_script("""
        return [...document.querySelectorAll('.chart')].map(chart => [chart.previousSibling.textContent, chart.dataset.state,
          chart.querySelectorAll('.role-mark path').length, [...chart.querySelectorAll('text')].map(text => text.textContent)])"""):
        assert state == "drawn" and marks > 0, title
        assert not any(word in text for text in texts for word in ("NaN", "undefined")), title
        charts.setdefault(title.split(",")[0], []).extend(texts)
    return charts


def rewritten(source, folder, change):
    folder.mkdir()
    write_journal(folder, map(change, journal(source)))
    return folder


def at_time(time):
    return lambda line: {**line, "time": time} if "time" in line else line


def renamed(value, names):
    if isinstance(value, dict):
        return {names.get(key, key): renamed(item, names) for key, item in value.items()}
    if isinstance(value, list):
        return [renamed(item, names) for item in value]
    return names.get(value, value) if isinstance(value, str) else value


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def kernels(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kernels")
    run_with_gains("sweep", "triad", "gemv", "--quick", *axes(elements="4Ki,64Ki", rows="37,300", cols=53, lanes="1,4", row_block=1), folder=folder)
    return folder


@pytest.fixture(scope="module")
def exchanges(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exchanges")
    run_with_gains("sweep", "pingpong", "overlap", "--quick", *axes(bytes="8,4Ki"), folder=folder)
    return folder


def test_a_run_ends_with_a_page_that_opens_with_the_answer(browser, kernels):
    charts = show(browser, kernels / "report.html")
    assert set(charts) == {"The winner across problems", "Team size and vector length", "Which axis matters most", "Search progress"}
    assert {"AUTO", "No scratch", "Level 0 scratch", "Level 1 scratch", "Team size (threads)"} <= set(charts["Team size and vector length"])
    assert sum(text.startswith("★") for text in charts["Team size and vector length"]) == len(entries(kernels))
    answer = browser.find_element("tag name", "table").text
    assert answer.count("Kokkos::TeamPolicy<>(") == len(entries(kernels))
    assert all(f"{entry['speedup']:.2f}×" in answer for entry in entries(kernels))


def test_bandwidth_is_held_only_against_a_stream_of_like_size(tmp_path):
    said = run("tune", "triad", "transpose", "--quick", *axes(elements=2500, rows="64,1024", cols=64), "--out", tmp_path).stdout
    triad, near, far = sorted(entries(tmp_path), key=lambda entry: entry["bytes"])
    share = f"{100 * near['bytes'] / near['seconds'] / (triad['bytes'] / triad['seconds']):.0f}% of triad"
    assert re.findall(r"\d+% of triad", said) == [share] and set(re.findall(r"\d+% of triad", (tmp_path / "report.html").read_text())) == {share}


def test_mpi_charts(browser, exchanges):
    charts = show(browser, exchanges / "report.html")
    assert {"Latency and bandwidth", "Speed-up over the default", "Break-even", "The four stages", "Overlap"} <= set(charts)
    assert {"blocking", "persistent_wait", "Message size (bytes)", "Bandwidth (bytes/s)"} <= set(charts["Latency and bandwidth"])


def test_the_charts_of_ranges_tiles_and_calls(browser, tmp_path):
    run("sweep", "range_own_policy", "box_3", "copy_nan", "--quick", "--out", tmp_path, program=TEST_WORKLOADS)
    charts = show(browser, tmp_path / "report.html")
    assert {"static", "dynamic", "auto", "16384", "Chunk size (iterations)"} <= set(charts["Chunk size and schedule"])
    assert {"tile_2 (cells)", "tile_1 (cells)", "67"} <= set(charts["Tile sizes"])
    assert {"form", "copies_it", "leaves_it", "wrong"} <= set(charts["The call's options"])


def test_an_exchange_with_no_persistent_variant_draws(browser, tmp_path):
    run("sweep", "allreduce", "--quick", *axes(bytes="8,64", variant="blocking,nonblocking_wait"), "--out", tmp_path)
    charts = show(browser, tmp_path / "report.html")
    assert "The four stages" in charts and "Break-even" not in charts


def test_failures_are_told_apart(browser, tmp_path):
    run("sweep", "faulty", "--quick", *axes(fault="none,off,segfault", team_size="auto,2,64"), "--out", tmp_path / "real", program=TEST_WORKLOADS)
    assert "skipped" in show(browser, tmp_path / "real" / "report.html")["Team size and vector length"]
    assert {cell.text for cell in browser.find_elements("css selector", "td.bad:not(.n)")} == {"wrong", "crashed"}

    def own_cell(line):
        if size := {"off": 3, "segfault": 5}.get(line.get("config", {}).get("fault")):
            line["config"]["team_size"] = size if line["config"]["team_size"] == 2 else "auto"
        return line

    run("report", rewritten(tmp_path / "real", tmp_path / "apart", own_cell), "--out", tmp_path / "apart.html")
    assert {"wrong", "crashed"} <= set(show(browser, tmp_path / "apart.html")["Team size and vector length"])


def test_a_gpu_run_beside_a_cpu_run_and_one_machine_over_time(browser, tmp_path):
    gpu = ROOT / "results" / "h100-tokens"
    later = rewritten(gpu, tmp_path / "later", at_time("2099-01-01T00:00:00Z"))
    problem = entries(gpu)[0]["problem"]
    run("sweep", "token_pool", "--quick", *axes(**problem, team_size="auto"), "--out", tmp_path / "cpu")
    run("report", gpu, later, tmp_path / "cpu", "--out", tmp_path / "all.html")
    charts = show(browser, tmp_path / "all.html")
    assert any("H100" in text for text in charts["Machines side by side"]) and any("OpenMP" in text for text in charts["Machines side by side"])
    assert "2099-01-01 00:00 later" in charts["Over time"]
    assert "Token memory (bytes)" in charts["Time and memory against token factor"]


def test_runs_stand_in_the_order_of_time_and_a_stopped_one_hides_no_answer(browser, kernels, tmp_path):
    runs = [rewritten(kernels, tmp_path / name, at_time(f"2099-01-01T00:00:0{second}Z")) for second, name in enumerate(["old", "new", "cut"])]
    lines = (runs[2] / "journal.jsonl").read_text().splitlines(keepends=True)
    (runs[2] / "journal.jsonl").write_text("".join(lines[:6]))
    run("report", *reversed(runs), "--out", tmp_path / "page.html")
    labels = [text.split()[-1] for text in show(browser, tmp_path / "page.html")["Over time"] if text.startswith("2099")]
    assert labels == ["old", "new"] * 2
    assert browser.find_element("tag name", "table").text.count("Kokkos::TeamPolicy<>(") == len(entries(kernels))


def test_a_merged_folder_shows_every_entry_of_its_table(browser, kernels, tmp_path):
    machine = entries(kernels)[0]["machine"]
    other = rewritten(kernels, tmp_path / "other", lambda line: renamed(line, {machine["id"]: "other", machine["compiler"]: "Clang 99"}))
    run("merge", kernels, other, "--out", tmp_path / "merged")
    charts = show(browser, tmp_path / "merged" / "report.html")
    assert "Over time" not in charts and any("Clang 99" in text for text in charts["Machines side by side"])
    assert browser.find_element("tag name", "table").text.count("Kokkos::TeamPolicy<>(") == len(entries(tmp_path / "merged"))


def test_the_winners_in_a_caption_are_those_of_the_table(browser, exchanges):
    show(browser, exchanges / "report.html")
    small, large = [entry["best"]["variant"] for entry in entries(exchanges) if entry["workload"] == "pingpong"]
    assert f"{small} at 8 B; {large} at 4 KiB." in browser.find_element("css selector", "[data-workload=pingpong] figcaption").text


def test_long_paths_keep_their_file_names_and_an_empty_shard_is_left_out(browser, tmp_path):
    files = [tmp_path / "a.mtx", tmp_path / "b.mtx"]
    for file in files:
        file.write_text("%%MatrixMarket matrix coordinate pattern general\n2 2 1\n1 1\n")
    for shard in range(3):
        run("tune", "spmv", "--quick", *axes(matrix=",".join(map(str, files))), "--shard", f"{shard}/3", "--out", tmp_path / f"run{shard}")
    assert "1 of the runs" in run("report", *tmp_path.glob("run?"), "--out", tmp_path / "page.html").stderr
    assert {"matrix=…/a.mtx", "matrix=…/b.mtx"} <= set(show(browser, tmp_path / "page.html")["The winner across problems"])


def test_a_match_that_the_opening_table_lacks_is_pointed_to(browser, tmp_path):
    run("tune", "gemv", "--quick", *axes(rows="40:47", cols=8, lanes=1, row_block=1, team_size="auto", scratch="none", form="team_per_row"), "--out", tmp_path)
    browser.get((tmp_path / "report.html").as_uri())
    assert not shown(browser, ".elsewhere")
    browser.find_element("name", "words").send_keys("rows=47")
    assert [row.text for row in shown(browser, ".answers tbody tr:not(.workload)")] == ["Its section has the problems that match."]
    assert [panel.text.split()[1] for panel in shown(browser, ".problem > summary")] == ["rows=47"]


def test_names_stay_text(browser, kernels, exchanges, tmp_path):
    words = ["gemv", "form", "lanes", "row_block", "team_per_row", "thread_per_row", "rows"]
    folders = [rewritten(kernels, tmp_path / "<b>", lambda line: renamed(line, dict(zip(words, AWKWARD))))]
    words = ["pingpong", "nonblocking_wait", "nonblocking_test", "persistent_wait", "persistent_test", "partitioned", "overlap"]
    folders.append(rewritten(exchanges, tmp_path / "@x", lambda line: renamed(line, dict(zip(words, reversed(AWKWARD))))))
    run("report", *folders, "--out", tmp_path / "page.html", "--csv", tmp_path / "all.csv", "--specs", tmp_path / "specs")
    charts = show(browser, tmp_path / "page.html")
    assert browser.title == "teamtune: 2 runs" and not browser.find_elements("css selector", "img, b")
    assert AWKWARD[0] in browser.find_element("tag name", "table").text
    assert {"=1+1", "constructor"} <= set(charts["Which axis matters most"])
    assert set(AWKWARD[1:6]) <= set(charts["Latency and bandwidth"])
    rows = read_csv(tmp_path / "all.csv")
    assert {row["run"] for row in rows} == {"<b>", "'@x"} and "'=1+1" in {row["config_variant"] for row in rows}
    assert all(path.name.removesuffix(".vl.json").replace("-", "").isalnum() for path in (tmp_path / "specs").iterdir())


def best_rows(rows):
    """In the order of a table."""
    return sorted((row for row in rows if row["outcome"] == "best"), key=lambda row: row["workload"])


def test_the_csv_agrees_with_the_journal_and_the_table(kernels, tmp_path):
    run("report", kernels, "--csv", tmp_path / "all.csv")
    rows = read_csv(tmp_path / "all.csv")
    assert [row["status"] for row in rows] == [line["status"] for line in measurements(kernels)]
    winners = [float(row["confirmed_seconds"]) for row in best_rows(rows)]
    assert winners == pytest.approx([entry["seconds"] for entry in entries(kernels)], rel=1e-3)


def test_the_csv_has_the_tables_speed_ups_and_the_other_the_journals_samples(kernels, tmp_path):
    run("report", kernels, "--csv", tmp_path / "all.csv", "--samples", tmp_path / "samples.csv")
    winners = best_rows(read_csv(tmp_path / "all.csv"))
    for row, entry in zip(winners, entries(kernels), strict=True):
        assert [float(row["speedup" + end]) for end in ("", "_low", "_high")] == pytest.approx([entry["speedup"], *entry["speedup_interval"]], rel=1.1e-3)
    samples = read_csv(tmp_path / "samples.csv")
    assert [float(row["seconds"]) for row in samples if row["stage"] == "first_pass"] == [time for times in latest_times(kernels).values() for time in times]
    keys = [name for name in winners[0] if name.startswith(("workload", "problem_", "config_"))]
    own = [row for row in samples if row["stage"] == "confirmation" and all(row[name] == winners[0][name] for name in keys)]
    assert [(row["process"], int(row["sample"])) for row in own] == [("1", number + 1) for number in range(entries(kernels)[0]["rounds"])]


def test_figures_are_svg_files_beside_their_specs(exchanges, tmp_path):
    run(exchanges, "--out", tmp_path, program=ROOT / "plots" / "figures", env={"TEAMTUNE": str(TEAMTUNE)})
    figures = list(tmp_path.glob("*.svg"))
    assert len(figures) == len(list(tmp_path.glob("*.vl.json"))) > 5
    for figure in figures:
        assert any(" on " in text for text in xml.parse(figure).getroot().itertext())


def test_the_lines_of_cpp_compile(browser, kernels, exchanges, tmp_path):
    run("report", kernels, exchanges, ROOT / "results" / "h100-tokens", "--out", tmp_path / "page.html")
    browser.get((tmp_path / "page.html").as_uri())
    lines = browser.execute_script("return [...document.querySelectorAll('code')].map(code => code.textContent)")
    assert all(any(word in line for line in lines) for word in ("TeamPolicy", "mpi_variant", "UniqueToken"))
    compile_pasted(lines, tmp_path)


def test_bad_input_is_refused_and_nothing_is_overwritten(kernels, tmp_path):
    assert "--out" in refused("report", kernels)
    assert "journal" in refused("report", tmp_path, "--out", tmp_path / "page.html")
    assert "twice" in refused("report", kernels, kernels, "--out", tmp_path / "page.html")
    assert "overwritten" in refused("report", kernels, "--out", kernels / "journal.jsonl")
    assert "overwritten" in refused("report", kernels, "--csv", kernels / "table.json")
    assert list(tmp_path.iterdir()) == []


def test_a_profile_and_a_commands_results_are_drawn(browser, tmp_path):
    run("profile", "--out", tmp_path / "profile", "--", *mpiexec(2), "sh", "-c", f"exec {PLAIN} kernels 5", env=ONE_THREAD)
    assert {"slow", '</script> "quick"', "all steps"} <= set(show(browser, tmp_path / "profile" / "report.html")["Where the time goes"])
    run("sweep", "--quick", "--time-from", r"^\d+", *axes(n="3,2", word="a,<b>"), "--out", tmp_path / "flags", "--", "echo", "{n}", "{word}")
    assert "<b>" in show(browser, tmp_path / "flags" / "report.html")["The command's axes"]


def test_profiles_side_by_side_are_drawn(browser, tmp_path):
    for name, ranks, work in (("<old>", 1, 20), ("new", 1, 60), ("two", 2, 10)):
        run("profile", "--out", tmp_path / name, "--", *mpiexec(ranks), PLAIN, "kernels", work, env=ONE_THREAD)
    run("report", "<old>", "new", "--out", "changes.html", cwd=tmp_path)
    assert {"slow", '</script> "quick"', "<old>"} <= set(show(browser, tmp_path / "changes.html")["What has changed most"])
    assert "Most time added: slow (160 ms)" in browser.find_element("css selector", ".lead").text
    assert "slow 80 ms 240 ms (3.000x, slower) 4 20 ms -> 60 ms" in browser.find_element("css selector", "[data-name=slow]").text

    run("report", "two", "<old>", "--out", "scaling.html", cwd=tmp_path)
    assert "slow" in show(browser, tmp_path / "scaling.html")["What scales"]
    assert "80 ms (50%)" in browser.find_element("css selector", "[data-name=slow]").text


def test_a_history_is_drawn_with_the_worst_first_and_links_to_its_commits(browser, tmp_path):
    code, store, worst = repository(tmp_path / "code"), tmp_path / "store", '</script> "worst"'
    hashes = [commit(code, f"<b>Change {number}") for number in range(14)]
    for number, name in enumerate(hashes):
        times = {"flat": 1, "mended": 1 if number >= 3 else 2, "drifts": 1.02**number, worst: 2 if number >= 6 else 1}
        add(store, name, times, cwd=code, compiler="old" if number < 12 else "<new>")
    run("history", "show", store, "--out", tmp_path / "page.html", cwd=code)

    assert list(show(browser, tmp_path / "page.html")) == [worst, "drifts", "mended", "flat"]
    assert "compiler old -> <new>" in browser.find_element("id", "set-ups").text
    step = browser.find_element("css selector", ".history li")
    assert step.text.startswith(f"slower at {hashes[6][:10]} <b>Change 6")
    step.find_element("tag name", "a").click()
    assert hashes[6] in browser.switch_to.active_element.text
    browser.find_element("css selector", ".controls input").send_keys(hashes[3][:8])
    assert [title.text for title in shown(browser, ".history h4")] == ["mended"]

    git(code, "remote", "add", "origin", "https://user:secret@example.org/team/app.git")
    run("history", "show", store, "--out", tmp_path / "page.html", cwd=code)
    show(browser, tmp_path / "page.html")
    links = [link.get_attribute("href") for link in browser.find_elements("css selector", ".history a")[:2]]
    assert links == [f"https://example.org/team/app/commit/{hashes[6]}", f"https://example.org/team/app/compare/{hashes[5]}...{hashes[6]}"]
    assert "secret" not in (tmp_path / "page.html").read_text()
