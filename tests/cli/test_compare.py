"""compare, on files."""

import gzip
import html
import json
import os
import random
import re
import resource
import subprocess
from xml.etree import ElementTree

import pytest
from support import SMALL_GEMV, TEAMTUNE, environment, refused, run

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


def compared(old, new, *options, status=0):
    return json.loads(run("compare", "--baseline", old, "--candidate", new, "--format", "json", *options, status=status).stdout)


def write_launch(file, program, times):
    file.parent.mkdir(parents=True, exist_ok=True)
    rows = [{"name": name, "real_time": time, "time_unit": "us"} for name, time in times.items()]
    file.write_text(json.dumps({"context": {"executable": program}, "benchmarks": rows}))


@pytest.mark.parametrize("seed", range(12))
def test_how_launches_are_laid_out_changes_no_row(tmp_path, seed):
    draw = random.Random(seed)
    counts = {program: (draw.randint(1, 4), draw.randint(1, 4)) for program in "abc"[: draw.randint(2, 3)]}
    layouts = ["{program}-{launch}.json", "{program}/{launch}.json", "{launch}/{program}.json", "{launch}-{program}/results.json", "x/{launch}/{program}/out.json"]
    ending = draw.choice(["", "/bench"])
    for side, factor in enumerate((1, 2)):
        layout = draw.choice(layouts)
        for size, (program, count) in enumerate(counts.items(), 1):
            for launch in range(count[side]):
                write_launch(tmp_path / str(side) / layout.format(program=program, launch=launch), f"/build{side}/{program}{ending}", {f"only_{program}": factor * size, "copy": factor * 100**size})

    result = compared(tmp_path / "0", tmp_path / "1", status=int(set(counts.values()) != {(1, 1)}))
    expected = {name: (list(count), pytest.approx(2)) for program, count in counts.items() for name in (f"only_{program}", f"{program}{ending}: copy")}
    assert {row["name"]: (row["launches"], row["ratio"]) for row in result["rows"]} == expected
    assert result["launches"] == [max(side) for side in zip(*counts.values())]
    assert any("one launch a side" in warning for warning in result["warnings"]) == ((1, 1) in counts.values())


@pytest.mark.parametrize("seed", range(30))
def test_every_launch_under_a_folder_is_counted_or_named(tmp_path, seed):
    draw = random.Random(seed)
    folders = [tmp_path.joinpath(*draw.choices("ab", k=depth)) for depth in (draw.randint(0, 3), *draw.choices(range(6), k=5))]
    files = sorted({folder / draw.choice(["results.json", "x.json", "y.json"]) for folder in folders})
    for number, file in enumerate(files):
        write_launch(file, "program", {str(number): 1})
        if file.name == "results.json" and draw.random() < 0.5:
            file.with_name("journal.jsonl").touch()

    result = compared(tmp_path, tmp_path)
    counted = {files[int(row["name"])] for row in result["rows"]}
    left_out = {warning.split(" is left out")[0] for warning in result["warnings"]}
    assert {file for file in files if not left_out & set(map(str, (file, *file.parents)))} == counted


def test_a_launch_beside_a_journal_counts_only_when_it_is_named(tmp_path):
    for side, time in (("old", 1), ("new", 10)):
        write_launch(tmp_path / side / "results.json", "a", {"a": 1})
        write_launch(tmp_path / side / "bench.json", "b", {"b": time})
        (tmp_path / side / "journal.jsonl").touch()
    old, new = tmp_path / "old", tmp_path / "new"
    assert "bench.json is left out, since it lies in the folder of a teamtune run" in compared(old, new)["warnings"][0]
    assert verdicts("--baseline", old, old / "bench.json", "--candidate", new, new / "bench.json", status=1)["b"] == ("slower", pytest.approx(10))


def test_what_cannot_be_read_is_an_error_only_where_it_would_be_used(tmp_path):
    write_launch(tmp_path / "results.json", "a", {"a": 1})
    (tmp_path / "cut.json.gz").write_bytes(gzip.compress(b"{}")[:-4])
    # Permissions would not stop root, but a link to itself does.
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub" / "loop").symlink_to("loop")
    assert "cut.json.gz: the gzip data is damaged" in run("compare", "--baseline", tmp_path, "--candidate", tmp_path, status=2).stderr
    (tmp_path / "journal.jsonl").touch()
    file, folder = compared(tmp_path, tmp_path)["warnings"][:2]
    assert "cut.json.gz is left out" in file and "sub is left out, since it cannot be read" in folder


def test_a_file_for_each_program_is_one_launch_and_a_doubled_time_does_not_pass(tmp_path):
    for side, time in (("old", 10), ("new", 20)):
        write_launch(tmp_path / side / "results.json", "a", {"a": 10})
        write_launch(tmp_path / side / "second.json", "b", {"b": time})
        (tmp_path / side / "notes.json").write_text("{}")
    result = compared(tmp_path / "old", tmp_path / "new", status=3)
    assert result["launches"] == [1, 1] and [row["undecided"] for row in result["rows"]] == [False, True]
    assert compared(tmp_path / "old", tmp_path / "new", "--allow-undecided")["status"] == 0
    expected = ["old/notes.json is left out", "new/notes.json is left out", "one launch a side"]
    assert all(words in warning for words, warning in zip(expected, result["warnings"], strict=True))
    assert compared(tmp_path / "old", tmp_path / "new", "--gross", "1.9", status=1)["rows"][1]["verdict"] == "slower"


@pytest.mark.parametrize("name, content, why", [
    ("meta.json", lambda file: b"{}", "has no benchmarks"),
    ("large.json", lambda file: json.dumps([0] * 100_000).encode(), "has no benchmarks"),
    ("meta.json.gz", lambda file: gzip.compress(b"{}"), "has no benchmarks"),
    ("out.log", lambda file: file.read_bytes(), "does not end in .json"),
    ("a.json.gz", lambda file: gzip.compress(file.read_bytes()), "unpacked"),
    ("latest.json", None, "is a link"),
    ("1/2/3/4/b.json", lambda file: file.read_bytes(), "too deep"),
])
def test_what_else_lies_in_a_folder_is_named_and_not_counted(tmp_path, name, content, why):
    write_launch(tmp_path / "a.json", "a", {"a": 1})
    write_launch(tmp_path / "b.JSON", "a", {"a": 1})
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_bytes(content(tmp_path / "a.json")) if content else (tmp_path / name).symlink_to("a.json")
    result = compared(tmp_path, tmp_path)
    assert result["launches"] == [2, 2] and why in result["warnings"][0]
    if "/" not in name:
        (tmp_path / "b.JSON").rename(tmp_path / "results.json")
        (tmp_path / "table.json").write_text("{}")
        beside_results = compared(tmp_path, tmp_path)
        assert (beside_results["launches"], beside_results["warnings"]) == ([2, 2], result["warnings"])


def test_launches_that_are_left_out_or_pooled_get_a_warning(tmp_path):
    old = launches(tmp_path / "old", {"a": 1})
    launches(old / "earlier", {"a": 1})
    assert ["earlier is left out" in warning for warning in compared(old, launches(tmp_path / "new", {"a": 1}))["warnings"]] == [True]
    for program in "xy":
        write_launch(tmp_path / "renamed" / f"{program}.json", program, {"a": 1})
    assert "x, y each have a benchmark 'a'" in compared(tmp_path / "renamed", tmp_path / "new")["warnings"][0]


def test_a_gzip_that_unpacks_past_the_limit_is_refused_in_little_memory(tmp_path):
    (tmp_path / "big.json.gz").write_bytes(gzip.compress(b" " * 2**20) * 1025)
    child = subprocess.Popen([TEAMTUNE, "replay", tmp_path / "big.json.gz"], stderr=subprocess.PIPE, text=True, env=environment())
    assert "over the limit of 1 GiB" in child.stderr.read()
    assert os.wait4(child.pid, 0)[2].ru_maxrss < 500_000


@pytest.mark.skipif("-fsanitize" in os.environ.get("CXXFLAGS", ""), reason="a sanitizer reserves terabytes of addresses")
def test_a_file_within_the_limit_that_does_not_fit_in_memory_says_so(tmp_path):
    (tmp_path / "big.json.gz").write_bytes(gzip.compress(b" " * 2**20) * 1000)
    done = run("replay", tmp_path / "big.json.gz", status=3, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9)))
    assert done.stderr == "error: out of memory\n"
