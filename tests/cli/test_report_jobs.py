"""What people do with a report, by mouse and keyboard, in Chromium and in Firefox."""

import base64
import re
import xml.etree.ElementTree as xml

import pytest
from browsers import chromium, draw_all, firefox, narrow, shown, until
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.ui import Select
from support import *

GEMV = "/gemv/rows=300,cols=512,layout=right,precision=double"
UNITS = {"ns": 1e-9, "µs": 1e-6, "ms": 1e-3, "s": 1}


def claimed(line):
    """Times that follow from the config, in a first pass that was a third slower. Only gemv gains."""
    def seconds(config):
        return 1e-4 / config.get("lanes", 1) * (1.5 if config.get("team_size") == 2 else 1) * (1 if config.get("scratch", "none") == "none" else 1.25)

    for one, drift in [(line, 4 / 3), *((finalist, 1) for finalist in line.get("finalists", []))]:
        if one.get("config") and one.get("seconds"):
            one["seconds"] = [drift * seconds(one["config"]) * (1 + 1e-3 * (i % (2 + one["config"].get("lanes", 1)))) for i, _ in enumerate(one["seconds"])]
    return line


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("results")
    run("sweep", "token_pool", "--quick", *axes(holder="team"), "--out", folder)
    run("sweep", "gemv", "--quick", *axes(rows=300, cols=512, lanes="1,4", row_block=1, form="team_per_row", team_size="auto,2", scratch="none,level0"), "--out", folder)
    run("sweep", "allreduce", "pingpong", "--quick", *axes(bytes="8,4Ki"), "--out", folder)
    lines = journal(folder)
    # Which configs reach the final must not hang on their real times.
    for line in lines:
        if line.get("workload") == "gemv" and "finalists" in line:
            configs = [one["config"] for one in measurements(folder, "ok") if one["workload"] == "gemv"]
            line["finalists"] = [{**line["finalists"][0], "config": config} for config in configs if (config["team_size"], config["scratch"]) == ("auto", "none")]
    lines = [claimed(line) for line in lines]
    broken = lambda one: one.get("config", {}).get("variant") == "nonblocking_test"
    for line in lines:
        if broken(line) and "status" in line:
            line.update(status="wrong", reason="3 of 8 values differ", seconds=[])
        if "finalists" in line:
            line["finalists"] = [finalist for finalist in line["finalists"] if not broken(finalist)]
    write_journal(folder, lines)
    run("report", folder, "--out", folder / "page.html")
    return folder


@pytest.fixture(scope="module", params=[chromium, firefox])
def browser(request, tmp_path_factory):
    downloads = tmp_path_factory.mktemp("downloads")
    with request.param(downloads) as driver:
        driver.downloads = downloads
        driver.set_window_size(1280, 900)
        yield driver


def visit(browser, folder, anchor=""):
    browser.get("about:blank")
    browser.get((folder / "page.html").as_uri() + (anchor and "#" + anchor))
    return anchor and arrived(browser, anchor)


def arrived(browser, anchor):
    target = browser.find_element("css selector", f'[id="{anchor}"]')
    until(browser, lambda: browser.execute_script("""const {top} = arguments[0].getBoundingClientRect();
        return top > -1 && (top < 2 || (top < innerHeight && scrollY + innerHeight > document.body.scrollHeight - 2))""", target))
    return target


def hover(browser, element):
    browser.execute_script("arguments[0].scrollIntoView({block: 'center', inline: 'center'})", element)
    ActionChains(browser, duration=0).move_to_element(element).move_by_offset(1, 0).perform()
    tip = until(browser, lambda: shown(browser, ".tip"))[0]
    return dict([cell.text for cell in row.find_elements("tag name", "td")] for row in tip.find_elements("tag name", "tr"))


def press_by_keyboard(browser, button):
    for _ in range(5):
        ActionChains(browser).send_keys(Keys.TAB).perform()
        if browser.switch_to.active_element.text == button:
            return ActionChains(browser).send_keys(Keys.ENTER).perform()
    pytest.fail(f"{button} is not among the next stops")


def seconds_in(text):
    number, unit = text.split()
    return pytest.approx(float(number) * UNITS[unit], rel=0.01)


def test_the_page_leads_with_the_findings_of_one_machine(browser, results):
    visit(browser, results)
    gain, wrong = [item.text for item in shown(browser, ".lead li")]
    assert re.search(r"gemv rows=300 .* runs (3.99|4.00)× as fast with lanes=4", gain)
    assert re.search(r"wrong results in allreduce and pingpong with variant=nonblocking_test", wrong)
    assert browser.find_element("css selector", "h1 + p").text.count(entries(results)[0]["machine"]["cpu"]) == 1
    low, high = re.search(r"(\S+)× to (\S+)×", browser.find_element("css selector", ".answers tbody").text).groups()
    assert float(low) < float(high)


def test_the_marked_cells_have_the_tables_times(browser, results):
    panel = visit(browser, results, GEMV)
    star = next(text for text in panel.find_elements("css selector", "svg text") if text.text.startswith("★"))
    winner = hover(browser, star)
    default = hover(browser, panel.find_element("css selector", "svg path[stroke-dasharray]"))
    assert (winner["is"], 25e-6, winner["over the winner's"]) == ("the winner", seconds_in(winner["time"]), "1.00×")
    assert (default["is"], 100e-6) == ("the default", seconds_in(default["time"]))
    assert "lanes=4" in winner["config"] and "lanes=1" in default["config"]
    assert " ".join([default["time"], winner["time"], default["over the winner's"]]) in browser.find_element("css selector", ".answers tbody").text


def test_every_config_without_a_time_has_its_reason(browser, results):
    section = visit(browser, results, "/allreduce")
    assert "nonblocking_test (wrong at every size)" in section.find_element("tag name", "figcaption").text
    panel = shown(section, "details.problem:not([open])")[0]
    panel.find_element("tag name", "summary").click()
    rows = [[cell.text for cell in row.find_elements("tag name", "td")] for row in shown(panel, ".untimed tbody tr")]
    assert rows[0] == ["wrong", "3 of 8 values differ", "variant=nonblocking_test"]
    assert ["skipped", "only point-to-point operations can be partitioned", "variant=partitioned"] in rows
    skipped = int(re.search(r"(\d+) skipped", panel.text)[1])
    assert len(panel.find_elements("css selector", ".untimed td div")) == skipped + 1
    assert browser.current_url.endswith("#" + panel.get_attribute("id"))


def test_workloads_can_be_found_and_sorted(browser, results):
    visit(browser, results)

    def names():
        rows, sections = ([name.text for name in shown(browser, selector)] for selector in (".workload a", "summary h2"))
        assert rows == sections
        return rows

    assert names() == ["gemv", "token_pool", "allreduce", "pingpong"]
    Select(browser.find_element("name", "order")).select_by_visible_text("name")
    assert names() == ["allreduce", "gemv", "pingpong", "token_pool"]
    browser.find_element("name", "words").send_keys("PING 4096")
    assert names() == ["pingpong"] and [link.text for link in shown(browser, ".answers tr[data-words] a")] == ["bytes=4 KiB"]
    assert len(shown(browser, ".answers code")) == 1
    browser.find_element("name", "words").send_keys(Keys.BACKSPACE * 9, "wrong")
    assert names() == ["allreduce", "pingpong"]
    browser.find_element("name", "words").send_keys(Keys.BACKSPACE * 5, "no gain")
    assert names() == sorted({entry["workload"] for entry in entries(results) if entry["workload"] != "gemv"})
    browser.find_element("name", "words").send_keys(" skipped reduce")
    assert names() == ["allreduce"]


def test_two_machines_each_have_their_own_findings(browser, results, tmp_path):
    cpu = entries(results)[0]["machine"]["cpu"]
    lines = json.loads(json.dumps(journal(results)).replace(cpu, "Other Chip"))
    for finalist in (finalist for line in lines for finalist in line.get("finalists", []) if finalist["config"].get("lanes") == 4):
        finalist["seconds"] = [seconds / 2 for seconds in finalist["seconds"]]
    write_journal(tmp_path, [line for line in lines if line.get("workload", "gemv") == "gemv"])
    run("report", results, tmp_path, "--out", tmp_path / "page.html")
    visit(browser, tmp_path)
    findings = list(zip(*([part.text for part in shown(browser, selector)] for selector in ("h2.machine", ".lead")), strict=True))
    assert {("Other Chip" in name, round(float(gain))) for name, text in findings for gain in re.findall(r"(\S+)× as fast", text)} == {(False, 4), (True, 8)}
    assert [cpu in name for name, text in findings if "wrong results" in text] == [True]
    assert re.search(r"up to \S+× on Other Chip", shown(browser, "[data-workload=gemv] > summary")[0].text)
    browser.find_element("name", "words").send_keys("other chip")
    assert ["Other Chip" in part.text for part in shown(browser, ".workload, h3.machine, .problem > summary")] == [True] * 3
    browser.find_element("name", "words").send_keys(" no gain")
    assert not shown(browser, ".answers") and "Nothing matches" in browser.find_element("name", "found").text


def test_a_row_leads_to_its_problem_and_so_does_its_link(browser, results):
    visit(browser, results)
    browser.find_element("css selector", ".answers [data-workload=pingpong] tr[data-words*='4096'] .n").click()
    anchor = "/pingpong/ranks=2,bytes=4096"
    assert browser.current_url.endswith("#" + anchor) and shown(arrived(browser, anchor), "svg")
    assert shown(visit(browser, results, anchor), "svg")
    assert browser.execute_script("return [...document.querySelectorAll('a')].filter(a => !document.getElementById(a.hash.slice(1)))") == []


def test_the_keyboard_copies_both_lines_of_cpp_and_lists_a_charts_values(browser, results):
    (entry,) = [entry for entry in entries(results) if entry["workload"] == "token_pool"]
    visit(browser, results, "/token_pool")
    press_by_keyboard(browser, "Copy")
    assert browser.switch_to.active_element.text == "Copied"
    pad = browser.execute_script("return document.body.appendChild(document.createElement('textarea'))")
    pad.send_keys(Keys.CONTROL, "v")
    assert pad.get_property("value") == entry["facts"]["cpp"] and entry["facts"]["cpp"].count("\n") == 1

    panel = visit(browser, results, GEMV)
    press_by_keyboard(browser, "Values")
    assert re.search(r"the winner 25\S* µs 1.00×", panel.find_element("class name", "values").text)
    box, time = (panel.find_element("xpath", path).rect for path in (".//*[contains(@class, 'values')]", ".//th[. = 'time']"))
    assert time["x"] + time["width"] < box["x"] + box["width"]


def test_a_chart_is_saved_with_its_title(browser, results):
    visit(browser, results, GEMV).find_element("class name", "save").click()
    (file,) = until(browser, lambda: [file for file in browser.downloads.glob("gemv-*.svg") if file.stat().st_size > 0])
    texts = list(xml.parse(file).getroot().itertext())
    assert "Team size and vector length" in texts and "★ 1.00×" in texts and any(text.startswith("gemv rows=300") for text in texts)
    assert any(text.startswith("★ the winner") for text in texts) and "currentColor" not in file.read_text()


def test_print_has_every_chart_whole_under_its_title(browser, results, tmp_path):
    visit(browser, results)
    closed = len(browser.find_elements("css selector", "details:not([open])"))
    if browser.name == "firefox":
        until(browser, lambda: not browser.find_elements("css selector", ".chart:not([data-state=drawn])"))
    (tmp_path / "page.pdf").write_bytes(base64.b64decode(browser.print_page()))
    pages = [" ".join(page.split()) for page in run("-raw", tmp_path / "page.pdf", "-", program="pdftotext").stdout.split("\f")]
    # Each with its last words at the bottom, and for the widest also those at the right.
    for title, ends in [("Latency and bandwidth", ["Bandwidth (bytes/s)", "persistent_wait"]), ("The four stages", ["Time (s)"]), ("Team size and vector length", ["or more"])]:
        figures = browser.execute_script("return [...document.querySelectorAll('h4')].filter(h => h.textContent.startsWith(arguments[0])).length", title)
        after = [text for page in pages for text in page.split(title)[1:]]
        assert len(after) == figures > 0 and all(end in text for text in after for end in ends), title
    assert len(browser.find_elements("css selector", "details:not([open])")) == closed > 0


def test_the_print_button_waits_for_the_charts(browser, results):
    visit(browser, results)
    browser.execute_script("window.print = () => (document.title = document.querySelectorAll('.chart:not([data-state=drawn])').length)")
    browser.find_element("class name", "print").click()
    until(browser, lambda: not browser.title.startswith("teamtune"))
    assert browser.title == "0"


@pytest.fixture(scope="module")
def wide(results, tmp_path_factory):
    """With gemv's space spread over a GPU's team sizes and vector lengths."""
    folder = tmp_path_factory.mktemp("wide")
    lines = []
    for line in journal(results):
        lines.append(line)
        if line.get("status") == "ok" and line["config"].get("lanes") == 4 and line["config"]["team_size"] == 2:
            lines += [{**line, "config": {**line["config"], "team_size": 2**row, "vector_length": 2**column}} for row in range(2, 11) for column in range(1, 7)]
    write_journal(folder, lines)
    run("report", folder, "--out", folder / "page.html")
    return folder


@pytest.mark.parametrize("width", [390, 1024])
def test_a_narrow_window_scrolls_only_inside_boxes(browser, wide, width):
    narrow(browser, wide / "page.html", width)
    draw_all(browser)
    assert browser.execute_script("return document.documentElement.scrollWidth - document.documentElement.clientWidth") == 0
    assert browser.execute_script("return document.querySelector('.answers .gain').getBoundingClientRect().right") < width
    cells = browser.find_elements("css selector", f'[id="{GEMV}"] figure:first-child .mark-text.role-mark text')
    boxes = browser.execute_script("return arguments[0].map(cell => cell.getBoundingClientRect().toJSON())", cells)
    assert len(boxes) > 2 * 9 * 6
    assert not any(a is not b and a["top"] == b["top"] and a["left"] <= b["left"] < a["right"] for a in boxes for b in boxes)
    for cell in (cells[0], cells[-1]):
        hover(browser, cell)
        tip = browser.execute_script("return document.querySelector('.tip').getBoundingClientRect().toJSON()")
        assert 0 <= tip["left"] < tip["right"] <= width and 0 <= tip["top"] < tip["bottom"] <= 700
