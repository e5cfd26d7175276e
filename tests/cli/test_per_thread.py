"""Sites with a ScatterView or a random pool get the configs that reproduce their output."""

import pytest
import sites
from support import *

PROGRAM = BUILD / "tests" / "per_thread"
CHUNKS = axes(chunk_size="auto,1024,4096", schedule="static")
OTHER_ITEMS = "it may give threads other items"


def sweep(folder, *arguments, options=CHUNKS):
    """The status and reason of each config."""
    done = run("sweep", "--quick", *options, "--out", folder, "--", PROGRAM, *arguments)
    assert sites.plain(*arguments, program=PROGRAM) in done.stdout + done.stderr
    assert sites.plain(*arguments, program=PROGRAM, table=folder) == sites.plain(*arguments, program=PROGRAM)
    return {(line["config"]["chunk_size"], line["config"].get("extra", 0)): (line["status"], line.get("reason", "")) for line in measurements(folder)}


@pytest.mark.any_back_end
@pytest.mark.parametrize("arguments", [["histogram", "declared"], ["real_histogram", "declared"], ["histogram"]])
def test_a_scatter_view_is_judged_by_its_sum(tmp_path, arguments):
    found = sweep(tmp_path, *arguments)
    assert found["auto", 0][0] == "ok" and found["auto", 1][0] == "wrong"
    if "gpu" not in entries(tmp_path)[0]["machine"]:
        # One thread then gets every item.
        assert found[4096, 0][0] == "ok"


@pytest.mark.parametrize("arguments", [["walk", "declared"], ["walk", "captured"], ["march"]])
def test_a_random_pool_keeps_each_threads_items_however_few_of_them_draw(tmp_path, arguments):
    found = sweep(tmp_path, *arguments)
    assert found["auto", 0][0] == "ok" and all(OTHER_ITEMS in found[chunk, 0][1] for chunk in (1024, 4096))


@pytest.mark.parametrize("arguments, options, reason", [
    (["march"], axes(chunk_size=16, schedule="dynamic"), OTHER_ITEMS),
    (["real_histogram"], axes(chunk_size=16, schedule="dynamic"), "from run to run"),
    (["real_histogram", "declared"], axes(chunk_size=16, schedule="dynamic"), "from run to run"),
    (["real_histogram", "declared"], ["--bitwise", *axes(chunk_size=16, schedule="static")], "other bits"),
])
def test_what_could_differ_on_other_data_is_not_tried(tmp_path, arguments, options, reason):
    status, said = sweep(tmp_path, *arguments, options=options)[16, 0]
    assert status == "skipped" and reason in said


@pytest.mark.any_back_end
def test_a_count_runs_in_its_functors_execution_space():
    total = sum(i * (1 + i % 7) for i in range(4096))
    assert float.fromhex(sites.plain("host", program=PROGRAM).split("=")[1]) == total
