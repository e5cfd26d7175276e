"""The rules of docs/architecture.md that a compiler does not hold us to."""

import re

from support import ROOT

# A folder of bench/ may include only itself and those of later rows.
LAYERS = [["cli"], ["run"], ["export"], ["output"], ["runtime", "mpi"], ["launch", "verify"], ["platform"]]
DEPTH = {folder: depth for depth, row in enumerate(LAYERS) for folder in row}


def sources(*folders):
    return [(file.relative_to(ROOT), file.read_text()) for folder in folders for file in (ROOT / folder).rglob("*.[ch]pp") if "node_modules" not in file.parts]


def test_includes_point_one_way():
    edges = {(file.parts[1], used, file.name) for file, text in sources(*(f"bench/{folder}" for folder in DEPTH))
             for used in re.findall(r'#include "(\w+)/', text) if used in DEPTH and used != file.parts[1]}
    assert ("cli", "run", "measure.cpp") in edges
    assert sorted(edge for edge in edges if DEPTH[edge[1]] <= DEPTH[edge[0]]) == []
    assert [file for file, text in sources("tuner", "plots", "include") if set(re.findall(r'#include "(\w+)/', text)) & DEPTH.keys()] == []


def test_every_installed_header_is_reached_from_a_documented_one():
    headers = {file.relative_to("include/teamtune").as_posix(): text for file, text in sources("include")}
    reached = set(re.findall(r"`([\w/]+\.hpp)`", (ROOT / "docs" / "install.md").read_text()))
    while more := {name for header in reached for name in re.findall(r"#include <teamtune/(\S+)>", headers[header])} - reached:
        reached |= more
    assert headers.keys() == reached


def test_a_documented_header_includes_kokkos_before_any_part_that_the_instrumentation_needs():
    def includes(header):
        return re.findall(r"#include <(Kokkos_Core.hpp|teamtune/\S+)>", (ROOT / "include" / header).read_text())

    def needs_kokkos(header):
        return header == "Kokkos_Core.hpp" or any(map(needs_kokkos, includes(header)))

    documented = ["teamtune/" + name for name in re.findall(r"`(\w+\.hpp)`", (ROOT / "docs" / "install.md").read_text())]
    assert {includes(header)[0] for header in documented if needs_kokkos(header)} == {"Kokkos_Core.hpp"}


def test_the_tuner_and_the_plots_spell_no_axis_or_workload():
    names = "variant|algorithm|token_factor|team_size|vector_length|scratch|test_calls|repeats|ranks|triad|chunk_size|tile_0"
    # Journals without roles are known by their axes.
    found = {(file.name, name) for file, text in sources("tuner", "plots") if not file.name.startswith("implied") for name in re.findall(f'"({names})"', text)}
    # This one is a fact of the machine record.
    assert found == {("machine.hpp", "ranks")}
