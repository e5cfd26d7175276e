import pytest
from support import *


@pytest.mark.parametrize(
    "arguments, words",
    [
        (["gemm"], "did you mean 'gemv'"),
        (["gemv", *axes(row=4)], "did you mean 'rows'"),
        (["gemv", *axes(rows=0)], "'0' is not a whole number"),
        (["gemv", *axes(rows=-4)], "'-4' is not a whole number"),
        (["gemv", *axes(rows="many")], "'many' is not a whole number"),
        (["gemv", *axes(team_size=-1)], "auto or a whole number"),
        (["gemv", *axes(scratch="level2")], "unknown value 'level2'"),
        (["gemv", "--axis", "rows"], "NAME=V1,V2"),
        (["gemv", *axes(rows="8,100M", cols="100M")], "of memory"),
        (["gemv", *axes(rows="1T", cols="1T")], "too large"),
        (["gemv", *axes(rows="1:9000", cols="1:9000")], "limit of 100000"),
        (["gemv", *axes(team_size="1:9000", vector_length="1:9000")], "limit of 100000"),
        (["gemv", *axes(team_size="1:9000")], "limit of 100000"),
        (["gemv", "--seed", "-1"], "--seed"),
        (["gemv", "--timeout", "soon"], "--timeout"),
        (["gemv", "--fast"], "--fast"),
        (["gemv", "--config", "missing.toml"], "missing.toml"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(tmp_path, arguments, words):
    assert words in refused("sweep", *arguments, "--out", tmp_path / "out")
    assert list(tmp_path.iterdir()) == []


def test_a_flag_that_kokkos_does_not_know_is_refused(tmp_path):
    # Newer versions of Kokkos print a warning of their own first.
    done = run("sweep", "gemv", "--kokkos-threds=1", "--out", tmp_path / "out", status=2)
    assert "does not take --kokkos-threds" in done.stderr.splitlines()[-1] and list(tmp_path.iterdir()) == []


def test_a_folder_that_cannot_be_made_is_refused(tmp_path):
    (tmp_path / "file").touch()
    assert "cannot create" in refused("sweep", "gemv", "--out", tmp_path / "file" / "out")


def test_results_without_a_journal_are_not_overwritten(tmp_path):
    (tmp_path / "table.json").write_text("precious")
    assert "would be overwritten" in refused("sweep", *SMALL_GEMV, "--out", tmp_path)
    assert (tmp_path / "table.json").read_text() == "precious"


def test_other_conditions_are_never_mixed_in(tmp_path):
    run("sweep", *SMALL_GEMV, "--out", tmp_path)
    table = entries(tmp_path)
    assert "threads is '2', not '1'" in refused("sweep", *SMALL_GEMV, "--out", tmp_path, env={"OMP_NUM_THREADS": "1"})
    assert "cache is 'warm', not 'cold'" in refused("sweep", *SMALL_GEMV, "--cache", "cold", "--out", tmp_path)
    assert "whose build is" in refused("sweep", "lambda_sum", "--quick", "--out", tmp_path, program=TEST_WORKLOADS)
    assert entries(tmp_path) == table


CLEAN = 'workloads = ["triad"]\nquick = true\nout = "run#1"\naxis = ["elements=5,1Ki", "chunk=4096"]\n'
SPREAD_OUT = """# the author's comment
[sweep]
workloads = ["triad"]  # another
quick = true
out = 'run#1'
axis = [
  "elements=5,1Ki",  # it's small
  "chunk=4096",
]
"""
WITH_TABLE = 'workloads = "triad"\nquick = true\nout = "run#1"\n[axis]\nelements = [5, "1Ki"]\nchunk = 4_096'


@pytest.mark.parametrize("text", [CLEAN, "\ufeff" + CLEAN.replace("\n", "\r\n"), SPREAD_OUT, WITH_TABLE])
def test_a_config_file_as_people_save_it(tmp_path, text):
    (tmp_path / "a.toml").write_bytes(text.encode())
    run("sweep", "--config", "a.toml", cwd=tmp_path)
    assert [entry["problem"] for entry in entries(tmp_path / "run#1")] == [{"elements": 5}, {"elements": 1024}]


def test_the_command_line_beats_the_config_file_axis_by_axis(tmp_path):
    (tmp_path / "a.toml").write_text(CLEAN)
    run("sweep", "--config", "a.toml", "--out", "other", *axes(elements=7), cwd=tmp_path)
    assert {(m["problem"]["elements"], m["config"]["chunk"]) for m in measurements(tmp_path / "other")} == {(7, 4096)}


@pytest.mark.parametrize(
    "content, words", [(CLEAN.encode("utf-16"), "UTF-16"), (b"qiuck = true\n", "qiuck"), (b'axis = ["rows=1"\n', "not closed")]
)
def test_a_bad_config_file_names_the_cause(tmp_path, content, words):
    (tmp_path / "a.toml").write_bytes(content)
    assert words in refused("sweep", "--config", "a.toml", cwd=tmp_path)


def test_a_replaced_value_keeps_the_shape_that_has_it():
    lines = run("sweep", "token_pool", "--quick", *axes(holder="team", draws="1024,7"), "--dry-run").stdout.splitlines()
    assert [line.split(":")[0] for line in lines[:2]] == ["token_pool holder=team tasks=512 draws=1024", "token_pool holder=team tasks=8192 draws=7"]


def test_either_spelling_of_the_thread_flag_reaches_kokkos(tmp_path):
    for flag in ("--kokkos-threads=1", "--kokkos-num-threads=1"):
        run("sweep", *SMALL_GEMV, flag, "--out", tmp_path)
        assert entries(tmp_path)[0]["machine"]["threads"] == 1


@pytest.mark.parametrize(
    "text, folder",
    [
        ('out = "a\\"b"\naxis = {elements = [5, 0x400], chunk = 4096}', 'a"b'),
        ("out = '''a\\b'''\naxis.elements = '5,1Ki'\naxis.\"chunk\" = 4.096e3", "a\\b"),
        ('out = "top"\ntune = {out = "other"}\nsweep = {out = "\\u00e9, [x]", axis = {elements = "5,1024", chunk = [4096]}}', "\u00e9, [x]"),
    ],
)
def test_any_valid_toml_is_read(tmp_path, text, folder):
    (tmp_path / "a.toml").write_text('workloads = ["triad"]\nquick = true\n' + text)
    run("sweep", "--config", "a.toml", cwd=tmp_path)
    assert {(m["problem"]["elements"], m["config"]["chunk"]) for m in measurements(tmp_path / folder)} == {(5, 4096), (1024, 4096)}


@pytest.mark.parametrize("line", ["out = run", "qiuck = true", "quick = false", "seed = 1979-05-27", "[axes]", "axis = {rows = [[1]]}"])
def test_a_bad_config_file_names_the_line(tmp_path, line):
    (tmp_path / "a.toml").write_text(f"# first\nquick = true\n{line}\n")
    assert refused("sweep", "--config", "a.toml", cwd=tmp_path).startswith("error: a.toml, line 3: ")


@pytest.mark.parametrize("text, words", [
    ("", "has no settings for sweep"), ("\ufeff# soon\r\n", "has no settings"), ("[tune]\nworkloads = ['gemv']\n", "has no settings"),
    ("quick = true\nworkloads = []\n", "empty list of workloads"), ("workloads = ['gemv']\n[sweep]\nworkloads = []\n", "empty list"),
])
def test_a_config_file_that_chooses_nothing_starts_nothing(tmp_path, text, words):
    (tmp_path / "a.toml").write_text(text)
    assert words in refused("sweep", "--config", "a.toml", cwd=tmp_path)
    assert "triad" in run("sweep", "triad", "--quick", "--dry-run", "--config", "a.toml", cwd=tmp_path).stdout


def test_a_config_file_without_workloads_says_that_all_run(tmp_path):
    (tmp_path / "a.toml").write_text("quick = true\ndry_run = true\n")
    assert "all of them run" in run("sweep", "--config", "a.toml", cwd=tmp_path).stderr
