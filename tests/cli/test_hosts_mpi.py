"""What is measured of MPI holds for one spread of ranks over nodes."""

import pytest
from hosts import *
from rules import claim

HALO = [BUILD / "examples" / "halo", 16, 50]
ALLREDUCE = ["tune", "allreduce", "--quick", *axes(bytes=8, variant="blocking", algorithm="auto,recursive_doubling")]
SAYS_RULES = ["sh", "-c", 'echo "rules=${OMPI_MCA_coll_tuned_dynamic_rules_filename:-$TEAMTUNE_RULES_FIT}"; exec "$0" "$@" > /dev/null']


def test_an_exchanges_winner_is_used_only_with_as_many_ranks_a_node(hosts):
    for name, places, variant in (("one", "a,a", "persistent_wait"), ("two", "a,b", "irecv_send")):
        hosts.run("tune", "--quick", "--out", name, "--", *hosts.mpiexec(places), *HALO)
        table = json.loads((hosts.cwd / name / "table.json").read_text())
        table["entries"][0]["best"] = {"variant": variant}
        (hosts.cwd / f"{name}.json").write_text(json.dumps(table))
    hosts.run("table", "merge", "one.json", "two.json", "--out", "both.json")

    def outcome(table, places):
        done = hosts.run("run", f"{table}.json", "--", *hosts.mpiexec(places), *HALO)
        return done.stdout.split(", ")[1], done.stderr

    assert outcome("one", "a,b") == ("nonblocking_wait", "teamtune: warning: exchange 'ghost_rows' runs its default, since it was tuned with 2 ranks on 1 node, and has 2 ranks on 2 nodes; tune it with as many ranks a node\n")
    assert [outcome("two", places)[0] for places in ("a,a", "a,a,b,b")] == ["nonblocking_wait"] * 2
    assert [outcome("both", places) for places in ("b,b", "b,a")] == [("persistent_wait", ""), ("irecv_send", "")]
    assert [hosts.run("lookup", "both.json", "ghost_rows", "ranks=2", "bytes=128", "--nodes", nodes).stdout for nodes in (1, 2)] == ["exact: variant=persistent_wait\n", "exact: variant=irecv_send\n"]
    checked = hosts.run("check", "one.json", "--quick", "--out", "checked", "--", *hosts.mpiexec(), *HALO).stdout
    assert "tuned with 2 ranks on 1 node, so not used here" in checked and "holds" not in checked and "proof" not in checked


def test_a_profiles_advice_keeps_its_launch_line(hosts):
    advice = hosts.run("profile", "--", *hosts.mpiexec(), BUILD / "tests" / "other_calls").stderr
    assert f"--profile teamtune-profile --launcher {words(words(*hosts.mpiexec()))} --out" in advice


@pytest.mark.parametrize("tuned_on, other", [("a,a", "a,b"), ("a,b", "a,a")])
def test_rules_are_made_and_used_only_for_the_spread_that_was_tuned(hosts, tuned_on, other):
    timed = on_hosts("timed_rules", RULED_SECONDS=1e-3)
    hosts.log_in(timed)
    spread = f"2 ranks on {len(set(tuned_on.split(',')))} node"
    hosts.run(*ALLREDUCE, "--launcher", words(*hosts.mpiexec(tuned_on)), "--out", "tuned", env=timed)
    claim(hosts.cwd / "tuned", hosts.cwd / "tuned", {("allreduce", 8): ["recursive_doubling"]})
    refusal = hosts.run("export", "tuned", "--mpi-rules", "--launcher", words(*hosts.mpiexec(other)), status=2, env=timed)
    assert f"they were tuned with {spread}" in refusal.stderr

    # The first run makes them, with its own launch line if that is needed.
    assert "allreduce on 2 ranks" in hosts.run("run", "tuned", "--", *hosts.mpiexec(tuned_on), *HALO, env=timed).stderr
    assert "rules=" not in hosts.run("run", "tuned", "--", *hosts.mpiexec(tuned_on), *SAYS_RULES, *HALO).stdout.split()
    elsewhere = hosts.run("run", "tuned", "--", *hosts.mpiexec(other), *SAYS_RULES, *HALO)
    assert elsewhere.stdout.split() == ["rules="] * 2 and elsewhere.stderr.count("another spread of ranks") == 1

    export = hosts.run("export", "tuned", "--mpi-rules", "--launcher", words(*hosts.mpiexec(tuned_on)), "--out", "rules", env=timed)
    assert f"The rules hold for {spread}" in export.stderr
    if hosts.is_open_mpi:
        return
    # MPICH's file tells spreads apart by itself. A dead end in the rule's place shows where it is used.
    (hosts.cwd / "rules.sh").write_text(export.stdout)
    rules = json.loads((hosts.cwd / "rules").read_text())
    graft = rules["collective=allreduce"]["comm_type=intra"]["comm_size<=2"]["comm_hierarchy=any"]
    graft[f"comm_avg_ppn<={tuned_on.count('a')}"] = {"comm_type=inter": graft["comm_size=any"]}
    (hosts.cwd / "rules").write_text(json.dumps(rules) + "\n")
    ends = [hosts.run("-c", f". ./rules.sh; {words(*hosts.mpiexec(places), *HALO)}", program="sh", status=None) for places in (tuned_on, other)]
    assert ["Assertion failed" in end.stderr for end in ends] == [True, False] and ends[1].returncode == 0
