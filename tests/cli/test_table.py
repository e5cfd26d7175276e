"""Tables are reviewed, merged and proved without their journals."""

import re
import shutil

import pytest
from sites import *

RELEASED = ROOT / "tests" / "released" / "runs"
MACHINE = {"backend": "OpenMP", "threads": 2, "kokkos": "4.6.1", "cpu": "ours", "binding": "none", "compiler": "GCC", "mpi": "any", "build": "b", "cache": "warm", "sampling": "full", "tuned_in": "application", "warnings": []}
WRONG = {"left_out": {"config": {"form": 1}, "reason": "when the program ran with it, it printed 'count 1'"}}


def entry(form, size=100, label="step", machine={}, facts={}, **fields):
    record = {"id": "-".join(["m", *map(str, machine.values())]), **MACHINE, **machine}
    times = {"seconds": 1, "default_seconds": 2 if form else 1, "speedup": 2 if form else 1, "speedup_interval": [1.5, 2.5] if form else [1, 1]}
    return {"workload": label, "problem": {"size": size}, "machine": record, "best": {"form": form}, "default": {"form": 0}, "facts": {"kernel": "k1", **facts},
            "verdict": "gain" if form else "no_gain", **times, "ties": [], "rounds": 5, "bytes": 0, "flops": 0, **fields}


def proof(command, machine="m", seconds=1):
    return {"command": command, "machine": machine, "default_seconds": 2, "seconds": seconds, "speedup": 2, "speedup_interval": [1.9, 2.1], "runs": 3, "compared": "results"}


def write(name, *entries, **fields):
    Path(name).write_text(json.dumps({"format": "teamtune-table", "version": 1, "entries": entries, **fields}, indent=1))
    return name


def merge(*tables, out="all.json"):
    return run("table", "merge", *tables, "--out", out).stdout


def read(name="all.json"):
    return json.loads(Path(name).read_text())


def lines(name="all.json"):
    return Path(name).read_text().splitlines()


def winners(name="all.json"):
    return [one["best"]["form"] for one in entries(Path(name))]


def answer(*problem):
    return json.loads(run("lookup", "all.json", "step", *problem, "--any-machine", "--json").stdout)["config"]["form"]


def check(table, *command, status=0):
    return run("check", table, "--quick", "--challengers", 0, "--", SITES, *command, status=status).stdout


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def tuned(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tuned")
    tune(folder / "beside", "beside", "sound", options=ONLY_OPTIONS)
    tune(folder / "planted", "planted", "none", 1, 9, options=ONLY_OPTIONS)
    return folder


def test_a_tuned_table_is_short_and_neither_a_repeat_nor_a_merge_changes_it(tuned):
    table = tuned / "beside" / "table.json"
    before = table.read_text()
    assert len(before.splitlines()) == 10 + 3 * 6 and before.count('"cpu"') == 1 and not re.search(r"[ \[]\d\.0*[1-9]\d{4}", before)
    assert len(re.findall(r'^ +"best": \{[^{}]*\},$', before, re.M)) == 3
    tune(tuned / "beside", "beside", "sound", options=ONLY_OPTIONS)
    assert table.read_text() == before
    assert len(merge(table, tuned / "beside").splitlines()) == 1 and Path("all.json").read_text() == table.read_text()


@pytest.mark.parametrize("name", ["team", "mpi", "site", "hooks"])
def test_version_1_loses_no_field(name):
    old = json.loads((RELEASED / name / "table.json").read_text())
    old["entries"][0].update(remark={"by": ["é", None, 0.1]})
    old["entries"][0]["machine"].update(rack=7)
    write("old.json", *old["entries"], owner="us", programs=[{**proof("./app", "unknown"), "node": 3}])
    assert json.loads(run("table", "list", "old.json", "--json").stdout) == old["entries"]
    merge("old.json")
    now = entries(Path("all.json"))
    for one in now + old["entries"]:
        one["machine"].pop("id", None)
    assert now == sorted(old["entries"], key=lambda one: one["workload"])
    assert (read()["version"], read()["owner"], read()["programs"]) == (2, "us", read("old.json")["programs"])


def test_an_online_tuner_keeps_what_it_does_not_know():
    write("t.json", entry(1, remark="mine"), owner="us", programs=[proof("./app")])
    run("online", 300, program=BUILD / "tests" / "application", env={"TEAMTUNE_TABLE": "t.json"})
    assert entry(1, remark="mine") in entries(Path("t.json")) and len(read("t.json")["entries"]) == 2
    assert (read("t.json")["owner"], read("t.json")["programs"]) == ("us", [proof("./app")])


def test_the_list_has_what_a_review_needs():
    gpu = {"backend": "Cuda", "gpu": "H200", "sampling": "quick"}
    write("t.json", entry(2, 1000, facts={"source": "step.cpp:12", "only_build": "x"}), entry(0, **WRONG), entry(1, label="a\nb", machine=gpu), programs=[proof("./app in")])
    assert run("table", "list", "t.json").stdout == (
        "Cuda on H200\n"
        "  no whole-program proof; `teamtune check TABLE -- COMMAND` makes one\n"
        "  gain        2.00x  a\\x0ab size=100: form=1  [quick]\n\n"
        "OpenMP on ours, 2 threads\n"
        "  proved: ./app in: 2 s -> 1 s, 2.00x (1.90 to 2.10), with the same results\n"
        "  no_gain     1.00x  step size=100: the default  [form=1 is left out: when the program ran with it, it printed 'count 1']\n"
        "  gain        2.00x  step size=1000: form=2  [step.cpp:12; for one build only]\n\n"
        "3 entries, 2 with a winner other than the default; 1 whole-program proof\n"
    )
    merge("t.json")
    assert json.loads(run("table", "list", "all.json", "--json").stdout) == entries(Path("all.json"))


def test_the_list_and_a_lookup_tell_of_a_winners_set_up():
    write("t.json", entry(1, 1000, facts={"setup_seconds": 0.12}), entry(2))
    assert [line.endswith("[needs a set-up of 120 ms]") for line in run("table", "list", "t.json").stdout.splitlines() if "step" in line] == [False, True]
    assert "needs a set-up of 120 ms" in run("lookup", "t.json", "step", "size=900", "--any-machine").stderr
    assert "set-up" not in run("lookup", "t.json", "step", "size=100", "--any-machine").stderr


def test_machines_inputs_and_applications_join_in_any_order():
    tables = [write("a.json", entry(1, 1000), entry(1, label="z")), write("b.json", entry(2)), write("c.json", entry(3, machine={"cpu": "theirs"})), write("d.json", entry(4, facts={"kernel": "k2"}))]
    assert merge(*tables).startswith("all.json: 5 entries") and merge(*reversed(tables), out="other.json")
    assert lines() == lines("other.json") and winners() == [2, 1, 4, 1, 3]


def test_a_fresh_tune_changes_only_the_entries_whose_winner_changed():
    merge(write("old.json", entry(1, label="a"), entry(1, label="b"), entry(0, label="c")))
    before = lines()
    fresh = [entry(form, label=label, seconds=0.9) for label, form in [("a", 1), ("b", 2), ("c", 0)]]
    said = merge("all.json", write("fresh.json", *fresh))
    assert said.splitlines()[:-1] == ["conflict: b size=100 (OpenMP on ours, 2 threads): form=2 of fresh.json replaces form=1 of all.json"]
    assert [now.split(":")[0].strip() for now, then in zip(lines(), before, strict=True) if now != then] == ['"best"', '"verdict"']


@pytest.mark.parametrize("later, why", [(entry(0, verdict="undecided"), "undecided"), (entry(2, machine={"sampling": "quick"}), "from a quick run")])
def test_weak_evidence_does_not_displace_a_winner(later, why):
    assert re.search(f"form=1 of a.json stays, since .* of b.json is {why}\n", merge(write("a.json", entry(1)), write("b.json", later)))
    assert winners() == [1] and "form=1 of a.json replaces" in merge("b.json", "a.json") and winners() == [1]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("finder", [[entry(0, **WRONG)], [entry(0), entry(1, 9000, facts={"wrong_at": "size=100"})]], ids=["left_out", "wrong_at"])
def test_a_wrong_winner_does_not_come_back(finder, order):
    others = [entry(1), entry(1, machine={"threads": 8}), entry(1, 110), entry(1, machine={"cpu": "theirs"}, label="far"), entry(1, 50, facts={"kernel": "k2"})]
    said = merge(*[write("finder.json", *finder), write("other.json", *others)][::order])
    assert said.count("is left out, since finder.json found it wrong") == 2 and said.count("now answers for no other problem") == 1
    assert [answer(f"size={size}") for size in (100, 109, 110, 50)] == [0, 0, 1, 1]


def test_a_fault_outlives_the_entry_that_told_of_it():
    merge(write("finder.json", entry(0, **WRONG)), write("better.json", entry(2)))
    assert winners() == [2] and re.search(r"fault .* step size=100: form=1 .*'count 1'", run("table", "list", "all.json").stdout)
    assert "all.json found it wrong" in merge("all.json", write("other.json", entry(1))) and winners() == [2]


@pytest.mark.parametrize("reason", ["no whole run of the program has borne it out yet", "with it the whole program took 2 s, and without it 1 s"])
def test_a_winner_that_was_not_wrong_may_come_back(reason):
    merge(write("a.json", entry(0, left_out={"config": {"form": 1}, "reason": reason})), write("b.json", entry(1)))
    assert winners() == [1]


def test_the_input_and_the_command_that_were_tuned_last_answer():
    version = lambda form, digest: entry(form, problem={"size": 100, "input_digest": digest}, machine={"tuned_in": "none"})
    merge(write("both.json", version(1, "x"), version(2, "y")), write("again.json", version(1, "x")))
    assert answer("size=100") == 1
    command = lambda form, program: entry(form, label=program, problem={"command": program + " {form}"}, machine={"backend": "any", "tuned_in": "command"})
    merge(write("z.json", command(1, "z")), write("a.json", command(2, "a")))
    assert winners() == [1, 2]


def test_a_proof_is_kept_only_while_it_holds():
    def commands(later, *proofs):
        said = merge(write("a.json", entry(1), programs=[proof("./a")]), write("b.json", *later, programs=proofs))
        kept = [(one["command"], one["seconds"]) for one in read()["programs"]]
        assert ("unproved: ./a" in said) == ("./a" not in dict(kept))
        return kept

    assert commands([entry(2, machine={"cpu": "theirs"})], proof("./a", "m-theirs", 3)) == [("./a", 1), ("./a", 3)]
    assert commands([entry(1), entry(0, label="idle")], proof("./a", seconds=3)) == [("./a", 1)]
    assert commands([entry(2)], proof("./a", seconds=3)) == [("./a", 3)]
    assert commands([entry(2, 200)], proof("./b")) == commands([entry(0, 200)]) == commands([entry(1, label="other")]) == []


@pytest.mark.parametrize("change, message", [
    ({"version": 3}, "needs a newer teamtune"),
    ({"format": "other"}, "not a teamtune table"),
    ({"entries": [{**entry(1), "machine": "gone"}]}, 'entry 1: its machine "gone" is not among'),
    ({"entries": [entry(0, left_out={"config": {}})]}, "left_out: reason: it is missing"),
    ({"machines": {}}, "machines must be a list"),
    ({"programs": [7]}, "program 1"),
    ({"programs": [{"command": "./a"}]}, "'default_seconds' not found"),
    ({"faults": [{"machine": entry(1)["machine"]}]}, "'wrong_at' not found"),
])
def test_bad_input_is_named_and_loses_nothing(change, message):
    before = Path(write("all.json", entry(1))).read_bytes()
    Path("bad.json").write_text(json.dumps({**read(), **change}))
    for line in (refused("table", "merge", "all.json", "bad.json", "--out", "all.json"), refused("table", "list", "bad.json")):
        assert "bad.json" in line and message in line
    assert Path("all.json").read_bytes() == before and sorted(os.listdir()) == ["all.json", "bad.json"]


def test_a_table_that_is_replaced_and_no_input_is_kept_if_entries_would_be_lost():
    before = Path(write("all.json", entry(1, label="precious"))).read_bytes()
    for _ in range(2):
        merge(write("a.json", entry(1)))
    assert Path("all.json.old").read_bytes() == before and sorted(os.listdir()) == ["a.json", "all.json", "all.json.old"]


def test_merge_overwrites_nothing_but_a_table_of_the_users():
    shutil.copytree(RELEASED / "site", "run")
    Path("notes.txt").write_text("precious")
    Path("link.json").symlink_to("run/table.json")
    write("a.json", entry(1))
    before = {file: file.read_bytes() for file in Path().rglob("*.*")}
    for out, message in [("notes.txt", "overwritten"), ("run/journal.jsonl", "overwritten"), ("run/table.json", "journal beside it"), ("link.json", "journal beside it"), ("run", "must name a file"), ("no/t.json", "no folder")]:
        assert message in refused("table", "merge", "a.json", "--out", out)
    assert {file: file.read_bytes() for file in Path().rglob("*.*")} == before
    assert "did you mean 'list'" in refused("table", "lst", "a.json") and "list or merge" in refused("table")


def test_check_proves_a_merged_table_and_records_that_once(tuned):
    elsewhere = [{**one, "best": {**one["best"], "form": 9}, "machine": {**one["machine"], "id": "far", "cpu": "theirs"}} for one in entries(tuned / "beside") + entries(tuned / "planted")]
    assert merge(tuned / "beside", tuned / "planted", write("far.json", *elsewhere)).count("unproved") == 2
    before = lines()
    said = check("all.json", "beside", "sound")
    assert re.search(r"beside sound: .* -> .*x \(.* to .*\), with the same results\n", said) and "\n3 holds\n" in said and "recorded in all.json\n" in said
    (added,) = [line for line in lines() if line not in before]
    assert "beside sound" in added and len(lines()) == len(before) + 1

    before = lines()
    assert "recorded" not in check("all.json", "beside", "sound") and lines() == before
    assert "1 holds" in check("all.json", "planted", "none", 1, 9)
    assert run("table", "list", "all.json").stdout.count("proved: ") == 2


@pytest.mark.parametrize("what, reason", [("prints", "it printed 'count 1'"), ("slower", "the whole program took")])
def test_check_names_only_the_entry_at_fault(tuned, what, reason):
    merge(tuned / "beside", tuned / "planted")
    before = lines()
    said = check("all.json", "beside", what, status=1)
    assert re.search(f"^stale +middle .*{reason}", said, re.M) and "2 holds, 1 stale" in said and " -> " not in said and lines() == before


def test_check_writes_to_no_results_folder_and_no_read_only_file(tuned):
    before = (tuned / "beside" / "table.json").read_bytes()
    assert " -> " in check(tuned / "beside" / "table.json", "beside", "silent") and (tuned / "beside" / "table.json").read_bytes() == before
    Path("t.json").write_bytes(before)
    Path("t.json").chmod(0o444)
    assert "note: the proof is not recorded: t.json is read-only" in check("t.json", "beside", "silent") and Path("t.json").read_bytes() == before


def test_check_fails_a_table_that_has_nothing_for_the_command(tuned):
    merge(tuned / "planted")
    before = lines()
    assert re.search("^unknown +planted", check("all.json", "beside", "sound", status=3), re.M) and lines() == before


def test_applications_that_share_a_label_each_get_their_own_entry(tuned):
    for kernel in ("open", "twin"):
        tune(Path(kernel), "teams", 1, kernel)
    assert "conflict" not in merge("open", "twin")
    for kernel in ("open", "twin"):
        assert "team=2" in plain("teams", 1, kernel, table="all.json", env={"SHOW": "1"})
        assert "\n1 holds\n" in check("all.json", "teams", 1, kernel)

    # This application has no entry under a label for which another has.
    ours = [one for one in entries(tuned / "beside") if one["workload"] != "middle"]
    theirs = [{**one, "facts": {"kernel": "k0"}, "machine": {**one["machine"], "id": "theirs", "build": "theirs"}} for one in entries(tuned / "beside")]
    merge(write("ours.json", *ours), write("theirs.json", *theirs))
    assert "\n2 holds\n" in check("all.json", "beside", "sound")
    assert "\n3 stale" in check("theirs.json", "beside", "sound", status=1)
