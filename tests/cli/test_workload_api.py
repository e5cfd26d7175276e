from collections import Counter

from support import *


def test_the_example_tunes(tmp_path):
    run("sweep", "--quick", *axes(rows=33, cols=65), "--out", tmp_path, program=BUILD / "examples" / "row_norms")
    assert [entry["workload"] for entry in validate_folder(tmp_path)] == ["row_norms"]


def test_tags_reducers_and_lambdas(tmp_path):
    run("sweep", "tagged_max", "lambda_sum", "--quick", "--out", tmp_path, program=TEST_WORKLOADS)
    assert Counter((line["config"]["team_size"], line.get("reason")) for line in measurements(tmp_path)) == {
        ("auto", None): 2, (2, None): 2, (1, "this is the same launch as team_size=auto"): 2,
    }


def test_reset_and_per_thread_scratch(tmp_path):
    run("sweep", "in_place", "--quick", "--out", tmp_path, program=TEST_WORKLOADS)
    (skipped,) = [line for line in measurements(tmp_path, "skipped") if line["config"]["team_size"] != 1]
    assert skipped["config"] == {"team_size": 2, "vector_length": "auto", "scratch": "level0", "words": 6000}
    assert "level 0 scratch" in skipped["reason"]
    assert len(measurements(tmp_path, "ok")) == 7


def test_a_wrong_config_never_wins(tmp_path):
    run("sweep", "faulty", "--quick", *axes(fault="idle,short,off,throw", team_size="auto"), "--out", tmp_path, program=TEST_WORKLOADS)
    found = {line["config"]["fault"]: (line["status"], line.get("reason", "")) for line in measurements(tmp_path)}
    assert found["idle"][0] == found["off"][0] == "wrong"
    assert found["short"] == ("wrong", "1 of 16 values in out are wrong; the first, at offset 15, is nan and should be 1")
    assert found["throw"] == ("skipped", "it threw: not for this config")
    assert validate_folder(tmp_path)[0]["best"]["fault"] == "none"


def test_no_correct_config_is_status_3(tmp_path):
    done = run("sweep", "hopeless", "--quick", "--out", tmp_path, program=TEST_WORKLOADS, status=3)
    assert "no correct config" in done.stdout and entries(tmp_path) == []
    assert measurements(tmp_path)[0]["reason"].startswith("16 of 16")


def test_two_holders_of_one_token_are_caught(tmp_path):
    run("sweep", "shared_token", "--quick", *axes(team_size="auto"), "--out", tmp_path, program=TEST_WORKLOADS, status=3)
    assert ["two tasks hold one token" in line["reason"] for line in measurements(tmp_path)] == [True, True]


def test_mistakes_in_a_workload_are_named(tmp_path):
    for fault, words in {"unverified": "must call verify()", "aliased": "the output itself", "huge": "needs 8 EiB"}.items():
        done = run("sweep", "hopeless", *axes(fault=fault), "--out", tmp_path / "out", program=TEST_WORKLOADS, status=2)
        assert words in done.stderr and not (tmp_path / "out").exists()


def test_one_wrong_element_shows_in_any_type_of_number(tmp_path):
    run("sweep", "rare_numbers", "--quick", "--out", tmp_path, program=TEST_WORKLOADS)
    assert [(line["config"]["off"], line["status"]) for line in measurements(tmp_path)] == [(0, "ok"), (1, "wrong")] * 4
    assert "at offset 1999, is 4000000001 and should be 4000000000" in measurements(tmp_path, "wrong")[2]["reason"]
