import re

import pytest
from support import *

TUNE = ["tune", "--quick", *axes(rows=8, cols=8)]


def configure(folder, *options):
    run("-S", ROOT / "tests" / "package", "-B", folder, "-G", "Ninja", *options, program="cmake")


def test_the_packaged_program_tunes(prefix, tmp_path):
    run(*TUNE, "gemv", "pingpong", "--out", tmp_path, program=prefix / "bin" / "teamtune", cwd=tmp_path)
    assert {entry["workload"] for entry in entries(tmp_path)} == {"gemv", "pingpong"}
    run("report", ".", "--out", "again.html", program=prefix / "bin" / "teamtune", cwd=tmp_path)
    page = (tmp_path / "again.html").read_text()
    assert "Kokkos::TeamPolicy" in page and "<script src=" not in page


def test_an_outside_project_builds_against_the_package(prefix, tmp_path):
    configure(tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")
    run("--build", tmp_path, program="cmake")
    assert "debug build" in run(*TUNE, "--out", tmp_path / "out", program=tmp_path / "row_norms").stderr
    assert len(entries(tmp_path / "out")) == 1
    assert run("policy", 1, program=tmp_path / "application").stdout.endswith("runs=1:1\n")


@pytest.mark.parametrize("way", ["script", "target"])
def test_a_project_with_a_library_and_kokkos_in_its_tree_is_instrumented(prefix, tmp_path, way):
    (kokkos,) = re.findall(r"^Kokkos_DIR:\w+=(.*)", (BUILD / "CMakeCache.txt").read_text(), re.M)
    option = f"-DCMAKE_PROJECT_INCLUDE={prefix}/share/teamtune/instrument.cmake" if way == "script" else f"-Dteamtune_ROOT={prefix}"
    run("-S", ROOT / "tests" / "package" / "unedited", "-B", tmp_path, "-G", "Ninja", f"-DKokkos_DIR={kokkos}", option, program="cmake")
    run("--build", tmp_path, program="cmake")
    run("tune", "--quick", "--out", tmp_path / "out", "--", tmp_path / "program", program=prefix / "bin" / "teamtune")
    assert [entry["workload"] for entry in entries(tmp_path / "out")] == ["in the library", "in the program"]


def test_pkg_config_gives_the_flags_that_instrument(prefix):
    (file,) = prefix.rglob("teamtune-instrument.pc")
    flags = run("--cflags", "--libs", "teamtune-instrument", program="pkg-config", env={"PKG_CONFIG_PATH": str(file.parent)}).stdout.split()
    first, second, libraries = (Path(flag[2:]) for flag in flags if flag[:2] in ("-I", "-L"))
    assert (first / "Kokkos_Core.hpp").exists() and (second / "teamtune" / "parallel.hpp").exists()
    assert [(libraries / f"lib{flag[2:]}.a").exists() for flag in flags if flag.startswith("-lteamtune")] == [True, True]


def test_apply_needs_only_kokkos(prefix, tmp_path):
    absent = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("MPI", "benchmark", "ZLIB", "fmt", "nlohmann_json", "CLI11", "Boost", "hwloc")]
    configure(tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}", "-DCOMPONENTS=apply", *absent)
    commands = run("-t", "commands", program="ninja", cwd=tmp_path).stdout
    assert "libteamtune_runtime.a" in commands and not any(name in commands for name in ("libmpi", "libbenchmark", "libz", "libfmt", "libhwloc"))


def test_no_library_holds_compiled_kokkos_and_the_runtime_no_mpi(prefix):
    symbols = {file.name: run("--format=just-symbols", file, program="nm").stdout.split() for file in prefix.rglob("libteamtune_*.a")}
    assert {"libteamtune_runtime.a", "libteamtune_tuner.a", "libteamtune_bench.a"} <= symbols.keys()
    assert [symbol for names in symbols.values() for symbol in names if "6Kokkos" in symbol or symbol.startswith(("GOMP_", "omp_"))] == []
    assert [symbol for name in ("runtime", "tuner") for symbol in symbols[f"libteamtune_{name}.a"] if "MPI_" in symbol] == []


def test_a_kokkos_target_of_the_projects_own_is_used_as_it_is(prefix, tmp_path):
    (tmp_path / "own.cmake").write_text("add_library(own INTERFACE)\ntarget_compile_definitions(own INTERFACE OWN_KOKKOS)\nadd_library(Kokkos::kokkos ALIAS own)\n")
    configure(tmp_path / "build", f"-DCMAKE_PREFIX_PATH={prefix}", "-DCOMPONENTS=apply", f"-DCMAKE_PROJECT_INCLUDE={tmp_path}/own.cmake")
    commands = run("-t", "commands", program="ninja", cwd=tmp_path / "build").stdout
    assert "-DOWN_KOKKOS" in commands and "kokkoscore" not in commands


@pytest.mark.parametrize("source", ["apply/application.cpp", "apply/kinds.cpp", "sites/kept.cpp", "examples/halo.cpp"])
def test_the_apply_headers_are_cxx17(tmp_path, source):
    run(*TUNE, "gemv", "--out", tmp_path)
    least_that_kokkos_takes = 20 if entries(tmp_path)[0]["machine"]["kokkos"].startswith("5.") else 17
    (command,) = [entry["command"] for entry in json.loads((BUILD / "compile_commands.json").read_text()) if entry["file"].endswith(source)]
    command = command.replace("-std=c++20", f"-std=c++{least_that_kokkos_takes}").replace(" -o ", " -fsyntax-only -MD -MF /dev/stdout -MT ")
    included = run("-c", command, program="sh").stdout
    assert "lookup.hpp" in included and not any(name in included for name in ("nlohmann", "/fmt/", "/CLI/", "benchmark.h"))
    assert ("/mpi.h" in included) == source.endswith("halo.cpp")
