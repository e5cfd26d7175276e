"""The rules of docs/architecture.md that a compiler does not hold us to."""

import re

from support import ROOT

LAYERS = ["cli", "supervisor", "rules", "output", "profile", "site", "worker", "plan", "apply", "kinds", "results", "platform"]


def sources(*folders):
    return [(file, file.read_text()) for folder in folders for file in (ROOT / folder).rglob("*.[ch]pp") if "node_modules" not in file.parts]


def test_includes_point_one_way():
    edges = {(file.relative_to(ROOT).parts[2], used) for file, text in sources("bench/src") for used in re.findall(r'#include "(\w+)/', text) if used in LAYERS}
    assert ("cli", "supervisor") in edges
    assert [(user, used) for user, used in edges if LAYERS.index(used) < LAYERS.index(user)] == []


def test_only_a_kind_includes_a_kinds_folder():
    users = {file.relative_to(ROOT / "bench/src").as_posix() for file, text in sources("bench/src") if re.search(r'#include "kinds/\w+/', text)}
    # Applications tune a TeamPolicy online, and run exchanges. Rules are made of an exchange's algorithms.
    # Whole programs have no worker, so the supervisor runs that kind itself.
    assert {user for user in users if not re.match(r"kinds/\w+/|rules/", user)} == {
        "apply/apply.cpp", "apply/exchange_answers.cpp", "apply/needed_scratch.cpp", "apply/online.cpp", "apply/variant_checks.cpp",
        "site/exchange.cpp", "supervisor/command.cpp", "supervisor/command.hpp", "supervisor/program.hpp"}


def test_the_tuner_and_the_plots_spell_no_axis_or_workload():
    names = "variant|algorithm|token_factor|team_size|vector_length|scratch|test_calls|repeats|ranks|triad|chunk_size|tile_0"
    found = {(file.name, name) for file, text in sources("tuner", "plots") for name in re.findall(f'"({names})"', text)}
    # This one is a fact of the machine record.
    assert found == {("machine.hpp", "ranks")}
