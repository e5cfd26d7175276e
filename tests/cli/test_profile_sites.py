"""What `teamtune profile` learns of the launches of an instrumented program, and of sites."""

import re

import pytest
from profiles import by_name, profile
from sites import *

INSTRUMENTED = BUILD / "tests" / "instrumented"


def line_at(source):
    file, line = source.rsplit(":", 1)
    return (ROOT / "tests" / file.rpartition("tests/")[2]).read_text().splitlines()[int(line) - 1]


def has_gpu(document):
    return document["machine"]["backend"] in ("Cuda", "HIP")


@pytest.mark.any_back_end
def test_each_kernel_has_its_policy_size_and_line(tmp_path):
    done, document = profile(tmp_path, INSTRUMENTED, "loops")
    assert done.stdout == plain("loops", program=INSTRUMENTED)
    kernels = by_name(row for row in document["kernels"] if not row["name"].startswith("Kokkos::"))
    expected = {"int": ("RangePolicy", "600"), "unedited::Add<5>": ("RangePolicy", "595"), "dynamic": ("RangePolicy schedule=dynamic", "600"),
                "tagged box": ("MDRangePolicy", "30x20"), "teams": ("TeamPolicy", "30")}
    assert {name: (kernels[name]["policy"], kernels[name]["size"]) for name in expected} == expected
    assert '"tagged box"' in line_at(kernels["tagged box"]["source"]) and len({row["source"] for row in kernels.values()}) == 11
    assert re.search(r" 1 +MDRangePolicy +30x20 .*overloads.cpp:\d+  tagged box\n", done.stderr)
    assert [step["why"].split(",")[0] for step in document["next"]] == ["Tune the sites"]
    for row in kernels.values():
        assert 8 <= row["registers"] <= 255 and 0 < row["occupancy"] <= 1 if has_gpu(document) else "registers" not in row


@pytest.mark.any_back_end
@pytest.mark.parametrize("ranks, size", [(1, "10x8 to 90x8"), (2, "10x8 to 120x8")])
def test_a_kernel_of_several_sizes_has_their_range(tmp_path, ranks, size):
    script = f"exec {INSTRUMENTED} ghosts 40 10 $((90 + 30 * ${{PMI_RANK:-$OMPI_COMM_WORLD_RANK}})) 41"
    _, document = profile(tmp_path, *mpiexec(ranks), "sh", "-c", script, env=ONE_THREAD)
    ghosts = by_name(document["kernels"])["ghosts"]
    assert (ghosts["policy"], ghosts["size"], ghosts["launches"]) == ("MDRangePolicy", size, 4) and "ways" not in ghosts


@pytest.mark.any_back_end
def test_kernels_that_share_a_label_each_have_the_line_that_calls_their_wrapper(tmp_path):
    _, document = profile(tmp_path, INSTRUMENTED, "wrapped", "loop")
    loop = by_name(document["kernels"])["loop"]
    assert (loop["policy"], loop["size"], loop["launches"]) == ("RangePolicy", "500", 3) and "source" not in loop
    assert {re.search(r"x\(i\) (.*); }", line_at(way["source"]))[1] for way in loop["ways"]} == {"+= 1", "*= 2", "-= i"}


@pytest.mark.any_back_end
def test_a_table_still_applies_and_the_launch_is_the_tuned_one(tmp_path):
    tune(tmp_path / "tuned", "neighbours", options=["--quick", *axes(launch_form="flat")], program=INSTRUMENTED)
    table = json.loads((tmp_path / "tuned" / "table.json").read_text())
    table["entries"][0]["best"] = {"launch_form": "flat", "launch_items": "auto", "launch_schedule": "static", "launch_block": 64}
    (tmp_path / "table.json").write_text(json.dumps(table))
    _, document = profile(tmp_path / "profile", INSTRUMENTED, "neighbours", env={"TEAMTUNE_TABLE": str(tmp_path / "table.json")})
    plane = by_name(document["kernels"])["plane"]
    assert (plane["policy"], plane["size"], plane.get("block_threads")) == ("MDRangePolicy (tuned)", "40x64", 64 if has_gpu(document) else None)


def test_a_site_has_its_line_without_a_table_of_lines(tmp_path):
    _, document = profile(tmp_path, SITES, "sizes", 1000, 3000)
    (site,) = [row for row in document["kernels"] if "policy" in row]
    assert site["size"] == "1000 to 3000" and "teamtune::parallel_" in line_at(site["source"])


def test_a_program_with_its_own_allocation_callback_is_told_what_the_profile_lacks(tmp_path):
    done, document = profile(tmp_path, INSTRUMENTED, "counted")
    assert done.stdout == plain("counted", program=INSTRUMENTED) and "teamtune saw no allocations\n" in done.stderr
    assert by_name(document["kernels"])["counted"]["size"] == "20000"
