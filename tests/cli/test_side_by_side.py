"""compare and report, on profiles."""

import copy
import csv
import json

import pytest
from profiles import about, by_name, profile
from support import ONE_THREAD, PLAIN, mpiexec, refused, run


def rows(baseline, candidate, *options, status=0):
    done = run("compare", "--baseline", baseline, "--candidate", candidate, "--format", "json", *options, status=status)
    return by_name(json.loads(done.stdout)["rows"])


def written(folder, document, count=5, **changes):
    folder.mkdir()
    for number in range(count):
        (folder / f"{number}.json").write_text(json.dumps({**document, **changes}))
    return folder


@pytest.fixture(scope="module")
def taken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("taken")
    profile(folder / "two", *mpiexec(2), PLAIN, "kernels", 10, env=ONE_THREAD)
    profile(folder / "slower", PLAIN, "kernels", 60, env=ONE_THREAD)
    return folder, profile(folder / "one", PLAIN, "kernels", 20, env=ONE_THREAD)[1]


def test_a_slower_kernel_is_named_with_its_launches_and_the_time_of_one(taken):
    folder, _ = taken
    found = rows(folder / "one", folder / "slower", status=1)
    assert (found["slow"]["verdict"], found["slow"]["kernel_launches"], found["slow"]["seconds_each"]) == ("slower", [4, 4], about([0.02, 0.06]))
    assert found['</script> "quick"']["ratio"] == about(1) and found["region: all steps"]["ratio"] > 2.5


@pytest.mark.any_back_end
def test_copies_and_mpi_calls_have_rows(tmp_path):
    _, copies = profile(tmp_path / "copies", PLAIN, "copies", env=ONE_THREAD)
    _, messages = profile(tmp_path / "messages", *mpiexec(2), PLAIN, "messages", env=ONE_THREAD)
    found = rows(tmp_path / "copies", tmp_path / "copies")
    assert {name: found[f"deep_copy: {name}"]["kernel_launches"][0] for name in by_name(copies["copies"])} == {one["name"]: one["copies"] for one in copies["copies"]} != {}
    more = [{**call, "calls": 3 * call["calls"], "bytes": 2 * call["bytes"]} for call in messages["mpi"]]
    reduction = rows(tmp_path / "messages", written(tmp_path / "more", messages, 1, mpi=more))["MPI_Allreduce"]
    assert reduction["kernel_launches"] == [6, 18] and "3 times as often" in reduction["note"] and "mean size 667 B -> 1.3 KiB" in reduction["note"]


def test_time_that_only_moved_into_mpi_fails_nothing(taken, tmp_path):
    _, document = taken
    calls = [[{"call": "MPI_Wait", "bytes": 0, "calls": 9, "seconds": seconds}] for seconds in (0.1, 0.2)]
    old = written(tmp_path / "short", document, mpi=calls[0], seconds=4)
    assert "has not grown" in rows(old, written(tmp_path / "same", document, mpi=calls[1], seconds=4))["MPI_Wait"]["note"]
    assert rows(old, written(tmp_path / "grown", document, mpi=calls[1], seconds=4.1), status=1)["MPI_Wait"]["fails"]


def test_what_else_changed_in_a_renamed_kernel_is_noted(taken, tmp_path):
    _, document = taken
    sides = []
    for name, registers, peak in (("flux.cpp:10", 64, 2**20), ("flux.cpp:14", 96, 2**21)):
        kernels = copy.deepcopy(document["kernels"])
        kernels[0].update(name=name, registers=registers)
        sides.append(written(tmp_path / name, document, kernels=kernels, memory=[{"space": "Cuda", "peak_bytes": peak}]))
    found = rows(*sides)
    assert (found["flux.cpp:14"]["note"], found["flux.cpp:14"]["launches"]) == ("registers 64 -> 96; was flux.cpp:10", [5, 5])
    assert found["(wall time)"]["note"] == "peak of Cuda 1 MiB -> 2 MiB"


def test_what_scales(taken, tmp_path):
    folder, document = taken
    halved = [{**document["kernels"][0], "seconds": 0.02}, *document["kernels"][1:]]
    threads = written(tmp_path / "threads", document, 1, kernels=halved, machine={**document["machine"], "threads": 4})
    for sides, status in (((folder / "one", threads), 0), ((threads, folder / "one"), 1)):
        found = rows(*sides, status=status)
        assert found["slow"]["efficiency"] == about(1) and found["slow"]["note"].startswith("scales: 100%")
        assert found['</script> "quick"']["note"] == "does not scale: 25% efficiency"
    assert rows(folder / "one", folder / "two")["slow"]["efficiency"] == about(0.5)
    assert rows(folder / "one", folder / "two", "--weak-scaling")["slow"]["efficiency"] == about(1)
    assert "give each side one number" in refused("compare", "--baseline", folder / "one", "--candidate", folder / "two", threads)

    run("report", threads, folder / "one", "--csv", tmp_path / "rows.csv")
    lines = csv.DictReader((tmp_path / "rows.csv").open())
    assert [(line["threads"], float(line["seconds"])) for line in lines if line["name"] == "slow"] == [("4", 0.02), ("1", about(0.08))]


def test_a_profile_from_before_machines_were_recorded_is_compared(taken, tmp_path):
    folder, document = taken
    old = {key: value for key, value in document.items() if key not in ("machine", "date", "fences", "memory")}
    found = rows(written(tmp_path / "old", old, 1), written(tmp_path / "new", document, 1, machine={"threads": 8}))
    assert found["slow"]["ratio"] == 1 and "efficiency" not in found["slow"]


def test_a_failed_or_damaged_profile_passes_nothing(taken, tmp_path):
    folder, document = taken
    assert rows(folder / "one", written(tmp_path / "failed", document, 1, complete=False), status=1)["(the command itself)"]["fails"]
    assert "not 2" in refused("compare", "--baseline", folder / "one", "--candidate", written(tmp_path / "later", document, 1, version=2))
    assert "kernels: seconds is missing" in refused("report", written(tmp_path / "bare", document, 1, kernels=[{"name": "a"}]), "--out", tmp_path / "page.html")
    assert "would be overwritten" in refused("report", folder / "one", folder / "two", "--out", folder / "one" / "report.html")
