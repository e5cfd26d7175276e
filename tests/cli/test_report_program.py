"""The pages of a tuned application and of a profile, in a real browser."""

import re

import pytest
from browsers import chromium, draw_all, narrow, shown, until
from selenium.webdriver import Keys
from sites import *

CPP = "Kokkos::parallel_for(\n  \"<b>\", policy, functor);"
# Its launches, the seconds that they took, and the times of one with the default and with the other config.
KERNELS = {"flux": (1000, 4.0, 4e-3, 1e-3), "again": (100, 0.1, 2e-3, 1e-3), "edges": (500, 1.0, 2e-3, 1e-3), "steady": (10, 0.5, 0.05, 0.05), "spoilt": (10, 0.2, 0.02, 0.01)}


def application(folder, gpu="NVIDIA H100", cpu="Xeon", slowdown=1, has_survey=True, has_proof=True):
    """A journal in which flux and again win, edges needs opening, spoilt is left out, and six kernels were never tuned."""
    def samples(seconds):
        return [seconds * slowdown * (1 + 1e-4 * (i * 7 % (3 + int(seconds * 1e3) % 3))) for i in range(12)]

    machine = {"id": gpu + cpu, "backend": "Cuda", "threads": 1, "kokkos": "4", "gpu": gpu, "cpu": cpu, "binding": "none", "compiler": "GCC", "mpi": "any",
               "build": "1", "cache": "warm", "sampling": "full", "tuned_in": "application", "warnings": []}
    about = {name: {"machine": machine["id"], "workload": name, "problem": {"size": 64}} for name in KERNELS}
    command = {"machine": machine["id"], "command": "mpiexec -n 2 build/hydro 'in deck'"}
    lines = [{"kind": "start", "format": "teamtune-journal", "version": 1, "time": "2030-01-01T00:00:00Z", "command": "tune"}, {"kind": "machine", "machine": machine}]
    for name, (_, _, *times) in KERNELS.items():
        finalists = [{"config": {"form": form}, "seconds": samples(seconds), "batch": 1, "facts": {"cpp": CPP, "source": f"src/{name}.cpp:83"}} for form, seconds in enumerate(times)]
        if name == "edges":
            finalists[1]["facts"]["needs"] = "if the kernel is right for every team shape: tune with --any-team-shape"
        lines += [{"kind": "problem", **about[name], "default": {"form": 0}, "bytes": 0, "flops": 0, "roles": {"kind": "range", "needs_proof": True}},
                  *({"kind": "measurement", **about[name], **finalist, "status": "ok"} for finalist in finalists),
                  {"kind": "confirmation", **about[name], "finalists": finalists}, {"kind": "finished", **about[name], "request": "1"}]
    lines.append({"kind": "left_out", **about["spoilt"], "config": {"form": 1}, "reason": "it printed <b>7</b>"})
    sites = [{**about[name], "launches": 2 * launches, "seconds": 2 * seconds * slowdown} for name, (launches, seconds, *_) in KERNELS.items()]
    sites += [{"workload": f"cold {i}", "problem": {"size": 8}, "launches": 2, "seconds": 1e-4, "reason": "it takes too little time"} for i in range(6)]
    lines += [{"kind": "survey", **command, "program": "hydro", "run_seconds": 10 * slowdown, "processes": 2, "sites": sites}] * has_survey
    lines += [{"kind": "program", **command, "compared": "results", "winners": [{**about[name], "config": {"form": 1}} for name in ("flux", "again")],
               "plain_runs": [slowdown * seconds for seconds in (9.9, 10, 10.1)], "tuned_runs": [7.5, 7.5, 7.5]}] * has_proof
    folder.mkdir()
    write_journal(folder, lines)
    for line in lines:
        validator("journal").validate(line)
    return folder


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("downloads")) as driver:
        driver.set_window_size(1280, 900)
        yield driver


def show(browser, *folders):
    home = folders[0].parent
    run("report", *(folder.name for folder in folders), "--out", "page.html", cwd=home)
    browser.get("about:blank")
    browser.get((home / "page.html").as_uri())
    assert browser.get_log("browser") == []
    return home / "page.html"


def texts(within, selector):
    return [" ".join(element.text.split()) for element in shown(within, selector)]


def find(browser, query):
    field = browser.find_element("name", "words")
    field.send_keys(Keys.CONTROL, "a")
    field.send_keys(query or Keys.BACKSPACE)
    return [row.get_attribute("data-name") for row in shown(browser, "tr[data-words]")]


def test_the_whole_program_comes_first_and_then_where_its_time_was_saved(browser, tmp_path):
    show(browser, application(tmp_path / "0a1b2c"))
    assert browser.title == "teamtune: hydro" and texts(browser, "h1 + p + .headline") == ["10 s → 7.5 s 1.33× as fast"]
    assert re.search(r"1.33x \(1.3\d to 1.3\d\), with the same results", texts(browser, ".headline + p")[0])
    flux, again = texts(browser, ".savings tr[data-words]")
    assert re.fullmatch(r"flux size=64 src/flux.cpp:83 40.0% 1000 4 ms 1 ms 4.00× .* 3 s", flux)
    # Its launches took half as long as the one that was tuned.
    assert again.endswith(" 50 ms")
    assert texts(browser, "tfoot .saved") == ["3.05 s", "−550 ms", "2.5 s"]
    assert [code.text for code in shown(browser, ".savings [open] code")] == [CPP] and not browser.find_elements("tag name", "b")


def test_the_other_kernels_say_why_and_what_opening_them_would_gain(browser, tmp_path):
    show(browser, application(tmp_path / "tuned"))
    assert texts(browser, ".left-alone .reason") == [
        "Only a config that is not open beats the default 1 problem, 10.0% of the run", "Nothing really beats the default 1 problem, 5.0% of the run",
        "Its winner is left out: it printed <b>7</b> 1 problem, 2.0% of the run", "It takes too little time 6 problems, under 0.1% of the run"]
    assert len(shown(browser, "tr[data-name^=cold]")) == 3
    shown(browser, ".unfold button")[0].send_keys(Keys.ENTER)
    assert len(shown(browser, "tr[data-name^=cold]")) == 6
    assert texts(browser, ".openings .reason") == ["If the kernel is right for every team shape: tune with --any-team-shape 1 problem, about 500 ms a run"]


def test_the_next_commands_quote_the_folder(browser, tmp_path):
    show(browser, application(tmp_path / "my run"))
    assert texts(browser, ".next code") == ["teamtune run 'my run' -- mpiexec -n 2 build/hydro 'in deck'", "teamtune export 'my run' --standalone --out tuned-headers"]


def test_a_journal_without_a_survey_or_a_proof_claims_no_more_than_it_has(browser, tmp_path):
    show(browser, application(tmp_path / "old", has_survey=False))
    assert "hydro" in browser.title and texts(browser, ".headline") == ["10 s → 7.5 s 1.33× as fast"]
    assert texts(browser, ".savings a") == ["flux", "again"] and len(shown(browser, ".left-alone a")) == 3 and not shown(browser, ".saved")
    show(browser, application(tmp_path / "stopped", has_proof=False))
    assert "No whole run has timed" in texts(browser, ".warning")[0] and not shown(browser, ".headline, .savings, .next")


@pytest.mark.parametrize("other, names", [({"gpu": "AMD MI300"}, ["NVIDIA H100 (Cuda)", "AMD MI300 (Cuda)"]), ({"cpu": "EPYC"}, ["NVIDIA H100 (Cuda), cpu Xeon", "NVIDIA H100 (Cuda), cpu EPYC"])])
def test_each_figure_of_two_machines_says_whose_it_is(browser, tmp_path, other, names):
    show(browser, application(tmp_path / "a"), application(tmp_path / "b", slowdown=2, **other))
    for name, row, section, before, saved in zip(names, texts(browser, ".programs tbody tr"), shown(browser, ".program"), ["10 s", "20 s"], ["3 s", "6 s"], strict=True):
        assert f"{name} {before} 7.5 s" in row and texts(section, ".headline")[0].startswith(before) and texts(section, ".saved")[0] == saved
        assert all(heading.endswith("on " + name) for heading in texts(section, "h2, h3"))
        section.find_element("link text", "flux").click()
        panel = browser.switch_to.active_element
        assert f"on {name} " in panel.text and f"takes {int(saved[0]) // 3} ms" in panel.find_element("xpath", "..").text


def test_find_tells_a_gain_from_no_gain_and_one_machine_from_another(browser, tmp_path):
    show(browser, application(tmp_path / "a"), application(tmp_path / "b", gpu="NVIDIA H200"))
    assert find(browser, "gain") == ["flux", "again"] * 2
    assert find(browser, "no gain h200") == ["edges", "steady", "spoilt", "edges"]
    assert find(browser, "NVIDIA H100 not tuned") == [f"cold {i}" for i in range(6)]
    assert find(browser, "h200 flux.cpp") == ["flux"] and not any("H100" in heading for heading in texts(browser, ".program :is(h2, h3), .machine"))
    assert browser.find_element("name", "found").text == "1 of 11 kernels"
    assert find(browser, "cut short") == [] and browser.find_element("name", "found").text == "Nothing matches “cut short”."
    assert not shown(browser, ".program, .workloads > details")
    assert len(find(browser, "")) == 2 * 9


def test_back_returns_to_the_link_and_its_search(browser, tmp_path):
    show(browser, application(tmp_path / "a"))
    find(browser, "size=64")
    for name in ("again", "steady"):
        link = browser.find_element("link text", name)
        link.send_keys(Keys.ENTER)
        assert browser.switch_to.active_element.text.startswith(name + " size=64")
        find(browser, "flux")
        browser.back()
        until(browser, lambda: browser.switch_to.active_element == link)
        assert browser.find_element("name", "words").get_property("value") == "size=64"
        assert browser.execute_script("const {top} = arguments[0].getBoundingClientRect(); return 0 <= top && top < innerHeight", link)


def assert_tables_fit(browser):
    draw_all(browser)
    assert browser.execute_script("return [document.documentElement, ...document.querySelectorAll('.scroll')].filter(box => box.scrollWidth > box.clientWidth)") == []


def labels_of(browser, row):
    return browser.execute_script("return [...arguments[0].cells].slice(1).map(cell => JSON.parse(getComputedStyle(cell, '::before').content))", row)


def test_on_a_phone_each_value_is_in_sight_under_its_name(browser, tmp_path):
    narrow(browser, show(browser, application(tmp_path / "a"), application(tmp_path / "b", gpu="AMD MI300")), 390)
    assert_tables_fit(browser)
    assert labels_of(browser, shown(browser, ".savings tr[data-words]")[0]) == ["Share of the run", "Launches", "Default", "Best", "Speed-up", "95% interval", "Saved"]


def test_a_profile_leads_with_what_to_do_and_can_be_searched_and_read_on_a_phone(browser, tmp_path):
    run("profile", "--out", tmp_path, "--", PLAIN, "kernels", 5)
    browser.get((tmp_path / "report.html").as_uri())
    draw_all(browser)
    assert browser.get_log("browser") == []
    assert browser.title == "teamtune: profile of plain" and texts(browser, "h2")[:2] == ["What to do next", "Kernels"]
    assert find(browser, "SLOW") == ["slow"] and texts(browser, "h2") == ["What to do next", "Kernels"]
    assert find(browser, "absent") == [] and "Nothing matches" in browser.find_element("name", "found").text
    narrow(browser, tmp_path / "report.html", 390)
    assert_tables_fit(browser)
    assert browser.execute_script("return [...document.querySelectorAll('.chart')].filter(chart => chart.scrollWidth > chart.clientWidth)") == []
    assert labels_of(browser, shown(browser, "tr[data-words]")[0])[:2] == ["Time", "Of run"]


def test_a_profile_shows_launches_fences_and_memory(browser, tmp_path):
    run("profile", "--out", tmp_path, "--", "sh", "-c", f"{PLAIN} memory && {PLAIN} fences && {BUILD}/tests/instrumented neighbours")
    browser.get((tmp_path / "report.html").as_uri())
    draw_all(browser)
    assert browser.get_log("browser") == []
    assert {"How kernels are launched", "Fences", "Views in Host at its peak"} <= set(texts(browser, "h2"))
    assert {"work", "<b>field"} <= set(texts(browser, "section:last-of-type .chart text"))
    assert any(re.fullmatch(r"plane 1 MDRangePolicy 40x64 \S*program.cpp:\d+", row) for row in texts(browser, "tr[data-words]"))
    assert find(browser, "<b>field")[-1] == "<b>field" and find(browser, "library") == ["for a library"]
    narrow(browser, tmp_path / "report.html", 390)
    assert_tables_fit(browser)
