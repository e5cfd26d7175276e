import gzip

import pytest
from support import *

SIZES = ["triad", "--quick", *axes(elements="1:5", chunk=4096)]


def problems(folder):
    return sorted(entry["problem"]["elements"] for entry in entries(folder))


def test_tune_measures_a_part_of_the_space_and_confirms_its_winner(tmp_path):
    space = axes(fault="none", team_size="auto", pause_us="1000:3000:10")
    run("tune", "faulty", "--quick", *space, "--out", tmp_path, program=TEST_WORKLOADS)
    assert 16 < len(measurements(tmp_path)) < 150
    assert validate_folder(tmp_path)[0]["best"]["pause_us"] == 200


def test_a_spent_budget_leaves_the_default_checked(tmp_path):
    done = run("tune", *SMALL_GEMV, "--budget", "1ms", "--out", tmp_path)
    assert "undecided" in done.stdout and "cut short" in done.stdout
    assert len(measurements(tmp_path)) == 1 and entries(tmp_path)[0]["best"] == entries(tmp_path)[0]["default"]


def test_a_neighbours_winner_is_tried_right_after_the_default(tmp_path):
    run("tune", "faulty", "--quick", *axes(rows="1,2", fault="none", team_size="auto", pause_us="1,2001:2009"), "--out", tmp_path, program=TEST_WORKLOADS)
    tried = [line["config"] for line in measurements(tmp_path) if line["problem"]["rows"] == 2]
    first = entries(tmp_path)[0]
    assert tried[0] == first["default"] and first["best"] in tried[:2]


def test_replay_reads_a_journal_and_its_t4_export_alike(tmp_path):
    run("sweep", *SMALL_GEMV, "--out", tmp_path)
    (tmp_path / "t4.json.gz").write_bytes(gzip.compress(run("export", tmp_path, "--t4").stdout.encode()))
    for file in ("journal.jsonl", "t4.json.gz"):
        runs = json.loads(run("replay", tmp_path / file, "--evaluations", 9, "--seeds", 2, "--json").stdout)["runs"]
        assert [(one["seed"], len({str(visit["config"]) for visit in one["trace"]})) for one in runs] == [(1, 9), (2, 9)]
        assert runs[0]["trace"][0]["config"] == entries(tmp_path)[0]["default"]
        assert runs[0]["pick"] in [visit["config"] for visit in runs[0]["trace"] if visit["launches"] > 0]


def test_replay_in_order_starts_from_the_pick_before(tmp_path):
    run("sweep", "faulty", "--quick", *axes(rows="1,2", fault="none", team_size="auto", pause_us="1,2001:2009"), "--out", tmp_path, program=TEST_WORKLOADS)
    first, second = json.loads(run("replay", tmp_path, "--in-order", "--seeds", 1, "--json").stdout)["problems"]
    assert [first["problem"]["rows"], second["problem"]["rows"]] == [1, 2]
    assert first["runs"][0]["pick"] in [visit["config"] for visit in second["runs"][0]["trace"][:2]]
    assert run("replay", tmp_path, "--in-order", "--seeds", 1).stdout.count("the optimum is") == 2
    assert "not a journal" in refused("replay", tmp_path / "results.json", "--in-order")


def test_replay_names_what_is_wrong(tmp_path):
    run("sweep", *SIZES, "--out", tmp_path)
    assert "5 problems match" in refused("replay", tmp_path)
    assert "3 configs" in run("replay", tmp_path, "--problem", "elements=2").stdout
    assert "neither a teamtune journal nor a T4" in refused("replay", tmp_path / "table.json")
    assert "not a journal" in refused("replay", tmp_path / "table.json", "--problem", "elements=2")
    (tmp_path / "cut.gz").write_bytes(gzip.compress(b'{"results": []}' * 99)[:-9])
    assert "cut short" in refused("replay", tmp_path / "cut.gz")


@pytest.mark.parametrize("first", [0, 1])
def test_shards_cover_each_problem_once_and_merge(tmp_path, first):
    shards = [tmp_path / str(index) for index in range(first, first + 3)]
    for shard in shards:
        run("sweep", *SIZES, "--shard", f"{shard.name}/3", "--out", shard)
    assert sorted(size for shard in shards for size in problems(shard)) == [1, 2, 3, 4, 5]

    run("merge", *shards, shards[0], "--out", tmp_path / "all")
    key = lambda entry: entry["problem"]["elements"]
    assert sorted(validate_folder(tmp_path / "all"), key=key) == sorted((entry for shard in shards for entry in entries(shard)), key=key)
    count = len(measurements(tmp_path / "all"))
    run("sweep", *SIZES, "--out", tmp_path / "all")
    assert len(measurements(tmp_path / "all")) == count == 15


def test_merge_keeps_machines_apart(tmp_path):
    for threads in "12":
        run("sweep", *SIZES, "--out", tmp_path / threads, env={"OMP_NUM_THREADS": threads})
    run("merge", tmp_path / "1", tmp_path / "2", "--out", tmp_path / "all")
    assert sorted(entry["machine"]["threads"] for entry in entries(tmp_path / "all")) == [1] * 5 + [2] * 5
    assert "cannot read" in refused("merge", tmp_path / "1", tmp_path / "missing", "--out", tmp_path / "none")
    assert not (tmp_path / "none").exists()


def test_ranks_share_out_team_problems_and_resume(tmp_path):
    run("sweep", *SIZES, "--ranks", 2, "--out", tmp_path)
    assert problems(tmp_path) == [1, 2, 3, 4, 5] and not list(tmp_path.glob(".rank-*"))
    before = measurements(tmp_path)
    run("sweep", *SIZES, "--ranks", 2, "--out", tmp_path)
    assert measurements(tmp_path) == before and validate_folder(tmp_path)
