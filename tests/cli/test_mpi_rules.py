import itertools
import re
import shlex
import shutil

import pytest
from rules import claim
from support import *

OTHER_CALLS = BUILD / "tests" / "other_calls"


@pytest.fixture(scope="module")
def tuned(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tuned")
    run("tune", "allreduce", "alltoall", "gather", "--quick", *axes(bytes="16,1024,32768", variant="blocking"), "--out", folder)
    return folder


@pytest.fixture(scope="module")
def is_mpich(tuned):
    return "MPICH" in entries(tuned)[0]["machine"]["mpi"]


@pytest.fixture
def mpich(is_mpich):
    if not is_mpich:
        pytest.skip("this runs on MPICH")


def export(table, file, ruled_seconds=1e-3):
    done = run("export", table, "--mpi-rules", "--out", file, env=preloaded("timed_rules", RULED_SECONDS=ruled_seconds))
    variables = dict(shlex.split(line)[1].split("=", 1) for line in done.stdout.splitlines())
    rules = re.findall(r"x  (\w+) on 2 ranks, (\d+)(?: to (\d+))? bytes: algorithm=(\w+)", done.stderr)
    return variables, [(name, int(low), int(high or low), algorithm) for name, low, high, algorithm in rules], done.stderr


@pytest.fixture(scope="module")
def exported(tuned, tmp_path_factory):
    folder = tmp_path_factory.mktemp("it's exported")
    claim(tuned, folder, {("allreduce", 16): ["recursive_doubling"], ("allreduce", 1024): ["recursive_doubling"]})
    return folder, *export(folder, folder / "rules")


def mpich_choice(node, call):
    """What MPICH's own search of a tree finds."""
    for key, branch in node.items():
        if key.startswith(("algorithm=", "composition=")):
            return key
        name, relation, value = re.fullmatch(r"(\w+)(<=|<|=)(\w+)", key).groups()
        have = call[name]
        if relation == "=":
            holds = value in ("any", have) or (value == "pow2" and have & (have - 1) == 0) or (value == "node_comm_size" and call["comm_avg_ppn"] == have)
        else:
            holds = have < (call["comm_size"] if value == "pow2" else int(value) + (relation == "<="))
        if holds:
            return mpich_choice(branch, call)
    return None


def test_every_algorithm_is_found_checked_and_a_finalist(tuned):
    entry = next(entry for entry in validate_folder(tuned) if (entry["workload"], entry["problem"]["bytes"]) == ("allreduce", 1024))
    passed = {line["config"].get("algorithm") for line in measurements(tuned, "ok") if (line["workload"], line["problem"]) == ("allreduce", entry["problem"])}
    assert {None, "recursive_doubling"} < passed == {variant["config"].get("algorithm") for variant in entry["variants"]}
    assert entry["default"] == {"variant": "blocking"}


def test_an_algorithm_that_would_fall_back_is_skipped(tmp_path, is_mpich):
    name = "reduce_scatter_allgather" if is_mpich else "rabenseifner"
    run("sweep", "allreduce", "--quick", *axes(bytes="8,16", variant="blocking", algorithm=name), "--out", tmp_path)
    assert {line["problem"]["bytes"]: line["status"] for line in measurements(tmp_path) if "algorithm" in line["config"]} == {8: "skipped", 16: "ok"}


def test_radix_and_segments_count_only_where_they_matter(tmp_path, is_mpich):
    names, variant = (("tsp_tree", "gentran_tree"), "nonblocking_wait") if is_mpich else (("pipeline",), "blocking")
    run("sweep", "bcast", "--quick", *axes(bytes="64,65536", variant=variant, algorithm="all"), "--out", tmp_path)
    segments = {(line["problem"]["bytes"], line["config"].get("segment_bytes")) for line in measurements(tmp_path, "ok") if line["config"].get("algorithm") in names}
    assert segments == {(64, None), (65536, None), (65536, 8192)}
    assert not any("radix" in line["config"] for line in measurements(tmp_path) if "binomial" in line["config"].get("algorithm", ""))


def test_the_file_changes_nothing_but_what_was_measured(exported, tuned, tmp_path, mpich):
    folder, _, rules, _ = exported
    assert rules and all(16 <= low <= high < 32768 and name == "recursive_doubling" for _, low, high, name in rules)
    assert export(claim(tuned, tmp_path, {}), tmp_path / "rules")[1] == []
    facts = {
        "collective": ["allreduce", "iallreduce", "bcast"], "comm_type": ["intra", "inter"], "comm_size": [1, 2, 3, 16], "comm_avg_ppn": [1, 2],
        "comm_hierarchy": ["parent", "node"], "is_op_built_in": ["yes", "no"], "count": [1, 64], "is_commutative": ["yes"],
        "avg_msg_size": sorted({0, 32768, *(size + step for _, low, high, _ in rules for size in (low, high) for step in (-1, 0, 1))})}
    for suffix, ruled in [("", "algorithm=MPIR_Allreduce_intra_recursive_doubling"), (".ch4", None)]:
        ours, own = (json.loads((place / f"rules{suffix}").read_text()) for place in (folder, tmp_path))
        for call in (dict(zip(facts, values)) for values in itertools.product(*facts.values())):
            is_measured = list(call.values())[:7] == ["allreduce", "intra", 2, 2, "parent", "yes", 64] and any(low <= call["avg_msg_size"] <= high for _, low, high, _ in rules)
            assert mpich_choice(ours, call) == (ruled if is_measured else mpich_choice(own, call)), call


@pytest.mark.parametrize("ranks", [2, 3])
def test_calls_that_were_not_measured_stay_right(exported, ranks):
    assert run_on_ranks(ranks, program=OTHER_CALLS, env=exported[1]).stdout == "wrong=0\n"


def test_run_loads_what_export_has_kept(exported):
    folder, variables, _, _ = exported
    done = run("run", folder, "--", *mpiexec(2), "env")
    loaded = dict(line.split("=", 1) for line in done.stdout.splitlines() if line.split("=")[0] in variables)
    assert done.stderr == "" and loaded.keys() == variables.keys() != set()
    assert all(Path(path).read_text() == Path(variables[name]).read_text() for name, path in loaded.items() if path != "1")


def test_run_checks_them_itself_once(exported, tmp_path):
    shutil.copy(exported[0] / "table.json", tmp_path)
    assert "have not been checked here" in run("run", tmp_path, "--", "true").stderr
    assert "did not start the ranks" in run("run", tmp_path, "--launcher", "false", "--", *mpiexec(2), OTHER_CALLS).stderr
    first, second = (run("run", tmp_path, "--", *mpiexec(2), OTHER_CALLS) for _ in range(2))
    assert first.stdout == second.stdout == "wrong=0\n" and "checking the MPI rules" in first.stderr and second.stderr == ""


def test_a_claim_that_does_not_hold_or_is_not_safe_gives_no_rule(tuned, tmp_path, is_mpich):
    unsafe = "smp" if is_mpich else "ring"
    claim(tuned, tmp_path, {("allreduce", 16): ["recursive_doubling"], ("allreduce", 32768): [unsafe], ("gather", 16): ["binomial"]})
    _, rules, said = export(tmp_path, tmp_path / "rules", ruled_seconds=3e-3)
    assert rules == [] and f"allreduce {unsafe} was ahead" in said and "gather binomial was ahead" in said


def test_a_sound_algorithm_passes_every_form(exported):
    assert "left out" not in exported[3] and "2.00x  allreduce" in exported[3]


def test_an_algorithm_that_fails_in_one_form_gives_no_rule(tuned, tmp_path, is_mpich):
    if not is_mpich:
        pytest.skip("its faults do not depend on the library, and Open MPI takes a second for each launch")
    claims = {
        "allgather": ("ring", "MPI_IN_PLACE with no send type: the ranks died"),
        "allreduce": ("recursive_doubling", "a sum of reals"),
        "alltoall": ("pairwise", "a resized receive type: a rank got wrong data"),
        "bcast": ("binomial", "a datatype with gaps: a rank got wrong data"),
        "reduce": ("binomial", "plain data: a rank got wrong data"),
        "reduce_scatter_block": ("recursive_halving", "MPI_DOUBLE_INT: the ranks died")}
    table = json.loads((tuned / "table.json").read_text())
    model = next(entry for entry in table["entries"] if entry["problem"]["bytes"] == 1024)
    table["entries"] = [{**model, "workload": name, "problem": {"ranks": 2, "bytes": 1032}} for name in claims]
    (tmp_path / "table.json").write_text(json.dumps(table))
    claim(tmp_path, tmp_path, {(name, 1032): [algorithm] for name, (algorithm, _) in claims.items()})
    said = run("export", tmp_path, "--mpi-rules", "--out", tmp_path / "rules", env=preloaded("faulty_rules")).stderr
    assert "there is no rule" in said
    for name, (algorithm, reason) in claims.items():
        assert f"left out {name} on 2 ranks, 1032 bytes: algorithm={algorithm}, since it failed with {reason}" in said


def test_a_winner_that_loses_gives_way_to_its_runner_up(tuned, tmp_path, mpich):
    table = claim(tuned, tmp_path, {("allreduce", 16): ["reduce_scatter_allgather", "recursive_doubling"]}) / "table.json"
    # One element cannot be scattered over two ranks.
    table.write_text(table.read_text().replace('"bytes": 16,', '"bytes": 8,'))
    assert {rule[3] for rule in export(tmp_path, tmp_path / "rules")[1]} == {"recursive_doubling"}


def test_bad_requests_are_refused(tuned, exported, tmp_path):
    rules = ["--mpi-rules", "--out", tmp_path / "rules"]
    assert "names a file of rules already" in refused("export", tuned, *rules, env=exported[1])
    refused("export", tuned, "--mpi-rules", "--out", tuned / "table.json")
    (tmp_path / "table.json").write_text(re.sub(r'"mpi": "[^"]*"', '"mpi": "Other 1"', (tuned / "table.json").read_text()))
    assert "entries from Other 1" in refused("export", tmp_path, *rules)
    assert "entries from Other 1" in run("run", tmp_path, "--", "true").stderr
    assert "for 2 ranks, but" in run("export", exported[0], *rules, "--launcher", " ".join(mpiexec(1)), status=3).stderr
    assert not (tmp_path / "rules").exists()


def test_sizes_and_ranks_come_from_a_profile(tmp_path):
    calls = [("MPI_Allreduce", 12, 2), ("MPI_Iallreduce", 800, 2), ("MPI_Allreduce", 8, 1), ("MPI_Barrier", 0, 2), ("MPI_Send", 64, 2), ("MPI_Bcast", 5, 2)]
    profile = {"format": "teamtune-profile", "version": 1, "kernels": [], "mpi": [{"call": call, "bytes": size, "calls": 1, "seconds": 1, "ranks": ranks} for call, size, ranks in calls]}
    (tmp_path / "profile.json").write_text(json.dumps(profile))
    run("tune", "--profile", tmp_path, "--quick", *axes(variant="blocking"), "--out", tmp_path / "out")
    assert [(e["workload"], e["problem"].get("bytes")) for e in entries(tmp_path / "out")] == [("allreduce", 16), ("allreduce", 800), ("barrier", None), ("bcast", 5)]
    assert "has no gather" in refused("tune", "gather", "--profile", tmp_path, cwd=tmp_path)
    assert "not a teamtune profile" in refused("tune", "--profile", tmp_path / "out" / "table.json", cwd=tmp_path)
