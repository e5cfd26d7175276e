"""Sites with a ScatterView or a random pool get the configs that reproduce their output."""

import pytest
import sites
from support import *

PROGRAM = BUILD / "tests" / "per_thread"
CHUNKS = axes(chunk_size="auto,1024,4096", schedule="static")
OTHER_ITEMS = "it gives threads other items"


def sweep(folder, *arguments, options=CHUNKS):
    """The status and reason of each config."""
    done = run("sweep", "--quick", *options, "--out", folder, "--", PROGRAM, *arguments)
    assert sites.plain(*arguments, program=PROGRAM) in done.stdout + done.stderr
    assert sites.plain(*arguments, program=PROGRAM, table=folder) == sites.plain(*arguments, program=PROGRAM)
    return {(line["config"]["chunk_size"], line["config"].get("extra", 0)): (line["status"], line.get("reason", "")) for line in measurements(folder)}


@pytest.mark.any_back_end
@pytest.mark.parametrize("mode", ["histogram", "real_histogram"])
def test_a_declared_scatter_view_is_judged_by_its_sum(tmp_path, mode):
    found = sweep(tmp_path, mode, "declared")
    assert found["auto", 0][0] == "ok" and found["auto", 1][0] == "wrong"
    if "gpu" not in entries(tmp_path)[0]["machine"]:
        # One thread then gets every item.
        assert found[4096, 0][0] == "ok"


def test_a_scatter_view_that_is_only_captured_keeps_each_threads_items(tmp_path):
    found = sweep(tmp_path, "histogram")
    assert found["auto", 0][0] == found[1024, 0][0] == "ok"
    assert found[4096, 0][0] == found["auto", 1][0] == "skipped" and OTHER_ITEMS in found[4096, 0][1]


@pytest.mark.parametrize("declared", ["declared", "captured"])
def test_a_random_pool_gives_the_same_draws(tmp_path, declared):
    found = sweep(tmp_path, "walk", declared)
    assert found["auto", 0][0] == found[1024, 0][0] == "ok"
    assert found[4096, 0][0] == "skipped" and OTHER_ITEMS in found[4096, 0][1]


def test_such_an_entry_holds_only_for_its_own_size(tmp_path):
    sweep(tmp_path, "walk")
    table = sites.with_winners(tmp_path, lambda entry: {"chunk_size": 1024})
    assert sites.plain("walk", program=PROGRAM, table=table) == sites.plain("walk", program=PROGRAM)
    other_size = ["walk", "captured", 4500]
    assert sites.plain(*other_size, program=PROGRAM, table=table, warning="only at its own size") == sites.plain(*other_size, program=PROGRAM)


@pytest.mark.any_back_end
def test_a_count_runs_in_its_functors_execution_space():
    total = sum(i * (1 + i % 7) for i in range(4096))
    assert float.fromhex(sites.plain("host", program=PROGRAM).split("=")[1]) == total
