import gzip
import itertools
import lzma
import re
import tarfile

import pytest
from support import *

SCRATCH = ["none", "level0", "level1"]


def all_correct(folder):
    assert {line["status"] for line in measurements(folder)} <= {"ok", "skipped"}
    return entries(folder)


def assert_ran(folder, **values):
    """Each problem must have a correct config with each of these values, so that skipping them cannot pass."""
    for entry in entries(folder):
        configs = [line["config"] for line in measurements(folder, "ok") if line["problem"] == entry["problem"]]
        for axis, wanted in values.items():
            assert set(wanted) <= {config.get(axis) for config in configs}, (entry["problem"], axis)


def sweep_kernel(folder, workload, **values):
    run("sweep", workload, "--quick", *axes(**values), "--out", folder)
    return all_correct(folder)


@pytest.mark.parametrize("layout", ["right", "left"])
@pytest.mark.parametrize("precision", ["double", "float"])
def test_gemv_at_awkward_sizes(tmp_path, layout, precision):
    forms = "team_per_row,thread_per_row,nested,panel,prefetch"
    found = sweep_kernel(tmp_path, "gemv", form=forms, rows="1,7", cols="1,67,4099", layout=layout, precision=precision, team_size="1,2", split="1,3")
    assert len(found) == 6
    assert_ran(tmp_path, team_size=["auto", 2], scratch=SCRATCH, form=["team_per_row", "thread_per_row", "nested"])
    assert_ran(tmp_path, **({"lanes": [1, 4, 16], "row_block": [1, 4]} if layout == "right" else {"panel_width": [16, 64, 256]}))
    assert any(line["config"].get("split") == 3 for line in measurements(tmp_path, "ok"))


@pytest.mark.parametrize("precision, fewest", [("double", 2), ("float", 4)])
def test_gemv_streams_rows_of_any_length_from_one_vector_up(tmp_path, precision, fewest):
    cols = [1, 2, 3, 4, 5, 7, 8, 9, 12, 15, 16, 17, 24, 31, 513]
    sweep_kernel(tmp_path, "gemv", rows="3,1031", cols=",".join(map(str, cols)), precision=precision, form="prefetch", ahead=1024, scratch="none", team_size="1,2")
    ran = {(m["problem"]["cols"], m["config"]["row_block"]) for m in measurements(tmp_path, "ok") if m["config"]["form"] == "prefetch"}
    assert ran == {(count, streams) for count in cols for streams in (1, 2, 4, 8) if count >= fewest}


def test_gemv_stages_a_long_x_in_tiles(tmp_path):
    sweep_kernel(tmp_path, "gemv", rows=3, cols=70001, scratch="level0,level1", lanes=4, team_size=2)
    staged = [m["facts"]["scratch_bytes"] for m in measurements(tmp_path, "ok") if m["config"]["scratch"] != "none"]
    assert len(staged) == 8 and max(staged) < 8 * 70001


@pytest.mark.parametrize("rows, cols", [(16411, 131), (5, 4099)])
def test_gemv_panels_cover_a_tall_or_a_wide_matrix(tmp_path, rows, cols):
    heights, widths = [7, 4096, 16384, 1 << 20], [5, 64, 1024, 1 << 20]
    listed = {"panel_height": ",".join(map(str, heights)), "panel_width": ",".join(map(str, widths))}
    sweep_kernel(tmp_path, "gemv", rows=rows, cols=cols, layout="left", form="panel", ahead=1024, team_size="auto", **listed)
    ran = [m["config"] for m in measurements(tmp_path, "ok") if m["config"]["form"] == "panel"]
    assert {(config["panel_height"], config["panel_width"]) for config in ran} == set(itertools.product(heights, widths))


def test_transpose_at_awkward_sizes(tmp_path):
    assert len(sweep_kernel(tmp_path, "transpose", rows="1,67,128", cols="1,131")) == 6
    assert_ran(tmp_path, team_size=["auto", 2], scratch=SCRATCH, tile=[16, 32, 64], walk=["across", "down"])


def test_batched_gemm_at_awkward_sizes(tmp_path):
    assert len(sweep_kernel(tmp_path, "batched_gemm", order="1,2,4,7,30,37", batch="1,19")) == 12
    assert_ran(tmp_path, team_size=["auto", 2], scratch=SCRATCH, tile=[1, 2, 4, 8, 16, 32], form=["team_per_matrix", "thread_per_matrix"])


def test_stencil3d_at_awkward_sizes(tmp_path):
    found = sweep_kernel(tmp_path, "stencil3d", edge="5,19", points="7,27", layout="left,right", tile_0="1,3", tile_1="2,5")
    assert len(found) == 8
    assert_ran(tmp_path, tile_0=["auto", 1, 3], tile_1=[2, 5], tile_2=[1, 2, 4])


def test_only_level_1_holds_the_largest_matrices(tmp_path):
    sweep_kernel(tmp_path, "batched_gemm", order=64, batch=3, tile=4)
    assert {m["config"]["scratch"] for m in measurements(tmp_path, "ok")} == {"none", "level1"}


def test_spmv_at_awkward_sizes(tmp_path):
    found = sweep_kernel(tmp_path, "spmv", matrix="stencil27,power_law", rows="1,27,1009", block="1,16,1024", lanes="1,8", team_size="1,2")
    assert [entry["problem"]["nonzeros"] for entry in found[:2]] == [1, 7**3]
    assert_ran(tmp_path, team_size=["auto", 2], scratch=SCRATCH, form=["thread_per_row", "balanced", "prefetch_matrix", "prefetch_all"], lanes=[1, 8], block=[1, 16, 1024])


def test_spmv_in_layouts_of_its_own_reports_their_set_up(tmp_path):
    sweep_kernel(tmp_path, "spmv", matrix="stencil27,power_law", rows="1,33,20011", form="sliced,banded", team_size="1,2")
    assert_ran(tmp_path, team_size=[1, 2], form=["sliced", "banded"], lanes=[1, 4, 8])
    for line in measurements(tmp_path, "ok"):
        assert ("setup_seconds" in line["facts"]) == (line["config"]["form"] != "thread_per_row")


def test_the_summary_marks_a_winner_that_needs_a_set_up(tmp_path):
    printed = run_with_gains("sweep", "spmv", "--quick", *axes(matrix="stencil27", rows="27,64", form="sliced", team_size="auto"), folder=tmp_path).stdout
    assert len(re.findall(r"^ +[\d.]+x .* form=sliced.*  \[needs a set-up of .*s]$", printed, re.M)) == 2


def banner(kind):
    return f"%%MatrixMarket matrix coordinate {kind}\n"


GENERAL = banner("real general") + "% a comment\n4 3 4\n1 1 2.5\n4 3 -1e-300\n1 3 7e200\n2 2 3\n"


@pytest.mark.parametrize(
    "text, rows, nonzeros",
    [
        (GENERAL, 4, 4),
        ("\ufeff" + GENERAL.upper().replace("\n", "\r\n\r\n"), 4, 4),
        (GENERAL.replace(" 2.5", "\t+2.5D+00 ").replace("2 2 3\n", "% late\n2 2 3"), 4, 4),
        (banner("integer symmetric") + "3 3 3\n1 1 1\n3 1 2\n3 2 -4\n", 3, 5),
        (banner("real skew-symmetric") + "3 3 2\n2 1 1\n3 1 2\n", 3, 4),
        (banner("pattern symmetric") + "5 5 2\n2 1\n5 5\n", 5, 3),
        (banner("pattern general") + "2 9 0\n", 2, 0),
        (gzip.compress(GENERAL.encode(), mtime=0), 4, 4),
    ],
)
def test_matrix_market_files(tmp_path, text, rows, nonzeros):
    (tmp_path / "a.mtx").write_bytes(text if isinstance(text, bytes) else text.encode())
    (entry,) = sweep_kernel(tmp_path / "out", "spmv", matrix=tmp_path / "a.mtx", lanes=4, block=2)
    assert (entry["problem"]["rows"], entry["problem"]["nonzeros"]) == (rows, nonzeros)


def test_spmv_counts_only_the_part_of_x_that_it_reads(tmp_path):
    (tmp_path / "a.mtx").write_text(banner("pattern general") + "2 9000 3\n1 7\n2 7\n2 9000\n")
    (entry,) = sweep_kernel(tmp_path / "out", "spmv", matrix=tmp_path / "a.mtx", form="thread_per_row", lanes=1)
    assert entry["bytes"] == 12 * (3 + 2) + 8 * 2


@pytest.mark.parametrize(
    "content, words",
    [
        (banner("complex general") + "1 1 1\n1 1 1 0\n", "line 1: the values are complex"),
        (banner("real general") + "2 2 3\n1 1 1\n2 2 1\n", "line 4: the file is truncated after 2 of its 3"),
        (banner("real general") + "2 2 2\n1 1 1\n2 2", "line 4: expected a row, a column and a value"),
        (banner("real general") + "2 2 1\n\n3 1 1\n", "line 4: entry (3, 1) is out of range"),
        (banner("real general") + "2 2 1\n0 1 1\n", "line 3: entry (0, 1) is out of range"),
        (banner("real general") + "2 2 1\n1 1 nan\n", "line 3: 'nan' is not a valid value"),
        (banner("real general") + "2 2 1\n1 1 +-3\n", "line 3: '+-3' is not a valid value"),
        (banner("real general") + "2 2 1\n1 1 1\n2 2 1\n", "line 4: there are more than the 1 entries"),
        (banner("real symmetric") + "2 3 0\n", "line 2: a symmetric or skew-symmetric matrix must be square"),
        (banner("real general") + "9 9 900000000000000\n", "line 2: the matrix that the header promises needs"),
        ("%%MatrixMarket matrix array real general\n2 2\n1\n2\n", "line 4: the file is truncated after 2 of its 4"),
        (banner("real symmetric") + "2 2 2\n2 1 1\n1 2 5\n", "entries (2, 1) and (1, 2) are both given"),
        (banner("real general") + "1 1 1\n1 1 1e999\n", "line 3: value 1e999 is out of range"),
        ("", "line 1: expected a banner"),
        (gzip.compress(GENERAL.encode(), mtime=0)[:-9], "damaged or cut short"),
        (gzip.compress(tarfile.TarInfo("a/a.mtx").tobuf(), mtime=0), "a tar archive; unpack it"),
        (b"PK\3\4" + GENERAL.encode(), "a zip archive; unpack it"),
        (lzma.compress(GENERAL.encode()), "xz; unpack it"),
        (GENERAL.encode("utf-16"), "UTF-16"),
    ],
)
def test_bad_matrix_market_files(tmp_path, content, words):
    (tmp_path / "a.mtx").write_bytes(content if isinstance(content, bytes) else content.encode())
    assert words in refused("sweep", "spmv", *axes(matrix="a.mtx"), cwd=tmp_path)


def test_a_matrix_whose_product_overflows_blames_no_config(tmp_path):
    (tmp_path / "a.mtx").write_text(banner("real general") + "2 40 40\n" + "".join(f"2 {column + 1} 1.7e308\n" for column in range(40)))
    assert "row 2 overflows" in run("sweep", "spmv", *axes(matrix="a.mtx"), cwd=tmp_path, status=2).stderr


@pytest.mark.parametrize("command", ["tune", "sweep"])
def test_a_form_that_cannot_run_is_explained(tmp_path, command):
    only = axes(rows=8, cols=8, form="panel", team_size="auto", vector_length="auto", scratch="none")
    done = run(command, "gemv", "--quick", *only, "--out", tmp_path)
    assert "skipped, for one: the panel form is for layout=left" in done.stdout
