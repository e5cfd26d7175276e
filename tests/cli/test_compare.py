"""compare, on files."""

import gzip
import html
import json
import re
from xml.etree import ElementTree

from support import SMALL_GEMV, refused, run

HOSTILE = 'a<b>&"c" | *d* `e` [f](g) ]]> é'


def launches(folder, times, count=5):
    folder.mkdir()
    for launch in range(count):
        rows = [{"name": name, "real_time": time * (1 + launch / 500), "time_unit": "us"} for name, time in times.items()]
        (folder / f"{launch}.json").write_text(json.dumps({"context": {}, "benchmarks": rows}))
    return folder


def verdicts(*arguments, status=0):
    done = run("compare", *arguments, "--format", "json", status=status)
    return {row["name"]: (row["verdict"], row["ratio"]) for row in json.loads(done.stdout)["rows"]}


def test_verdicts_and_exit_status(tmp_path):
    old = launches(tmp_path / "old", {"a": 10, "b": 10, "gone": 1})
    new = launches(tmp_path / "new", {"a": 10, "b": 12, "fresh": 1})
    sides = ["--baseline", old, "--candidate", *new.iterdir()]
    found = verdicts(*sides, status=1)
    assert {name: row[0] for name, row in found.items()} == {"a": "same", "b": "slower", "gone": "missing", "fresh": "new"}
    assert abs(found["b"][1] - 1.2) < 1e-9
    assert verdicts(*sides, "--threshold", "25%")["b"][0] == "same"
    assert list(verdicts(*sides, "--filter", "^a$")) == ["a"]
    assert "nothing can be compared" in run("compare", *sides, "--filter", "gone|fresh", status=2).stderr


def test_names_stay_text_in_every_format(tmp_path):
    old = launches(tmp_path / "old", {HOSTILE: 10, "two\nlines\x1b[2J": 1})
    new = launches(tmp_path / "new", {HOSTILE: 20, "two\nlines\x1b[2J": 1})
    also = [part for form in ("json", "markdown", "junit") for part in ("--also", f"{form}={tmp_path / form}")]
    text = run("compare", "--baseline", old, "--candidate", new, *also, status=1).stdout

    assert HOSTILE in text and r"two\x0alines\x1b[2J" in text
    assert json.loads((tmp_path / "json").read_text())["rows"][0]["name"] == HOSTILE
    case = ElementTree.parse(tmp_path / "junit").find(".//testcase[failure]")
    assert case.get("name") == HOSTILE
    (line,) = [line for line in (tmp_path / "markdown").read_text().splitlines() if "**slower**" in line]
    cell = re.split(r"(?<!\\)\|", line)[7].strip().removeprefix("<code>").removesuffix("</code>")
    assert not re.search(r"(?<!\\)[<>*`\[\]]", cell)
    assert html.unescape(re.sub(r"\\(.)", r"\1", cell)) == HOSTILE


def test_gzipped_files_and_results_folders(tmp_path):
    run("sweep", *SMALL_GEMV, "--out", tmp_path / "run")
    (tmp_path / "run.json.gz").write_bytes(gzip.compress((tmp_path / "run" / "results.json").read_bytes()))
    found = verdicts("--baseline", tmp_path / "run", "--candidate", tmp_path / "run.json.gz")
    assert set(found.values()) == {("inconclusive", 1)}
    assert sum(name.endswith("/best/manual_time") for name in found) == 1


def test_bad_input_is_refused_and_nothing_is_overwritten(tmp_path):
    old = launches(tmp_path / "old", {"a": 1})
    first = old / "0.json"
    before = first.read_text()
    assert "given twice" in refused("compare", "--baseline", old, first, "--candidate", old)
    assert "overwritten" in refused("compare", "--baseline", old, "--candidate", old, "--also", f"json={first}")
    assert "absent.json" in refused("compare", "--baseline", old, "--candidate", tmp_path / "absent.json")
    assert "--threshold" in refused("compare", "--baseline", old, "--candidate", old, "--threshold", "-5%")
    assert first.read_text() == before
