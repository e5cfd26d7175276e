"""A large job, as processes that are told the ranks of one. benchmarks/many_ranks.py does the same at full size."""

import ctypes
import select

import pytest
from profiles import profile
from sites import *


def rank(number, size=10_000, on_node=100):
    return {"PMI_RANK": str(number), "PMI_SIZE": str(size), "MPI_LOCALNRANKS": str(on_node), "MPI_LOCALRANKID": str(number % on_node), **ONE_THREAD}


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tuned")
    tune(folder, "sizes", 1000, options=[*ONLY_OPTIONS, "--any-results"], env=ONE_THREAD)
    return folder / "table.json"


def is_read_by(path, action):
    library, in_access = ctypes.CDLL(None), 1
    with open(library.inotify_init(), "rb") as events:
        assert library.inotify_add_watch(events.fileno(), bytes(path), in_access) >= 0
        action()
        return bool(select.select([events], [], [], 0)[0])


def test_only_the_first_rank_of_a_node_reads_the_table(table, tmp_path):
    copy = tmp_path / "table.json"
    copy.write_text(table.read_text())

    def expect(answer, env):
        return lambda: plain("sizes", 1000, table=copy, env=env) == f"1000:{answer}\n" or pytest.fail(f"not {answer}")

    with subprocess.Popen([TEAMTUNE, "run", copy, "--", "sh", "-c", "echo; read end"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment(rank(0))) as first:
        first.stdout.readline()
        assert [is_read_by(copy, expect(0, env)) for env in (rank(1), rank(99), ONE_THREAD)] == [False, False, True]
        copy.write_text(with_winners(table.parent, lambda entry: {}).read_text())
        assert is_read_by(copy, expect(300, rank(2)))


def test_a_job_goes_on_when_its_table_is_removed(table, tmp_path):
    (tmp_path / "table.json").write_text(table.read_text())
    assert run("run", "table.json", "--", "bash", "-c", "rm table.json; /bin/echo later; sh -c '/bin/echo last'", cwd=tmp_path, env=rank(0)).stdout == "later\nlast\n"


@pytest.mark.parametrize("fault, speakers", [("lacks_site", [0]), ("is_missing", [0, 100, 700])])
def test_a_warning_comes_from_rank_0_or_else_from_a_few_nodes(table, fault, speakers):
    command, path = {"lacks_site": (["in_place"], table), "is_missing": (["sizes", 1000], table.with_name("missing.json"))}[fault]
    said = {number: run(*command, program=SITES, env={**rank(number), "TEAMTUNE_TABLE": str(path)}).stderr for number in (0, 1, 100, 101, 700, 800, 9900)}
    assert [number for number, text in said.items() if text] == speakers
    assert all("on host" in said[number] for number in speakers[1:])


def test_a_profile_has_one_file_for_the_ranks_of_a_node(tmp_path):
    ranks = f"for rank in $(seq 0 79); do PMI_RANK=$rank PMI_SIZE=80 {SITES} sizes 1000 & test $((rank % 8)) = 7 && wait; done > /dev/null; find $TEAMTUNE_TALLIES -type f -size +0 | wc -l"
    done, found = profile(tmp_path, "sh", "-c", ranks, env=ONE_THREAD)
    assert (done.stdout, found["ranks"]) == ("1\n", 80)
