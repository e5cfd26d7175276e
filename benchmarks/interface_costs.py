#!/usr/bin/env python3
"""Times each of teamtune's interfaces on a small, a usual and a large input, and prints one Markdown table.

A cell has the least time of a few runs, and the peak memory. Growth is the large input's time and memory over the small one's.
A row about tables has the shape of table that grows most. The build must be one for a CPU, with Kokkos installed.
"""

import argparse
import json
import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import interface_inputs as inputs

HERE = Path(__file__).resolve().parent
ENTRIES = (10, 1000, 10000)
PROBLEMS = (10, 100, 1000)
CONFIGS = (100, 1000, 10000)
QUESTIONS = 300
# The seconds after which a process that only asks is given up.
PATIENCE = 5


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    # Zero for a part of a process.
    peak_bytes: float = 0

    def __str__(self) -> str:
        if math.isinf(self.seconds):
            return f"a run takes over {PATIENCE} s"
        unit, factor = next((unit, factor) for unit, factor in [("s", 1), ("ms", 1e-3), ("µs", 1e-6), ("ns", 1e-9)] if self.seconds >= factor or unit == "ns")
        return f"{float(f'{self.seconds / factor:.3g}'):g} {unit}" + (f", {self.peak_bytes / 1e6:.0f} MB" if self.peak_bytes else "")


class Bench:
    """Runs one build's programs in a scratch folder, and makes each input once."""

    def __init__(self, build: Path, folder: Path, seed: int, by_cpu_time: bool) -> None:
        self.build, self.folder, self.seed, self.by_cpu_time = build, folder, seed, by_cpu_time
        self.teamtune = build / "teamtune"
        self.cmake = dict(re.findall(r"^(\w+):\w+=(.*)$", (build / "CMakeCache.txt").read_text(), re.MULTILINE))
        self.compiler = [self.cmake["CMAKE_CXX_COMPILER"], "-std=c++20", "-O3"]
        self.variables = {**os.environ, "OMP_NUM_THREADS": "1", "OMP_PROC_BIND": "false", "TEAMTUNE_STRICT": "1"}
        subprocess.run([*self.compiler, HERE / "measured_run.cpp", "-o", folder / "measured_run"], check=True)

    def run(self, *command: object, quiet: bool = False, limit: int = 0, **variables: object) -> tuple[Cost, str]:
        """A run that fails, or with `quiet` one that warns, has not done the work that is to be timed."""
        words = [str(word) for word in command]
        result = subprocess.run([self.folder / "measured_run", "cost", str(limit), *words], cwd=self.folder, capture_output=True, text=True, check=False,
                                env=self.variables | {name: str(value) for name, value in variables.items()})
        if limit and result.returncode == 124:
            return Cost(math.inf), "inf inf inf"
        # Status 1 is a verdict of `check` or `compare`.
        if result.returncode not in (0, int(words[1] in ("check", "compare"))) or (quiet and result.stderr):
            sys.exit(f"{' '.join(words)}: status {result.returncode}\n{result.stderr[-2000:]}")
        wall, cpu, peak = map(float, (self.folder / "cost").read_text().split())
        return Cost(cpu if self.by_cpu_time else wall, peak), result.stdout

    @staticmethod
    def repeated(once: Callable[[], tuple[Cost, str]]) -> list[tuple[Cost, str]]:
        runs = [once()]
        while len(runs) < 9 and sum(cost.seconds for cost, _ in runs) < 0.3:
            runs.append(once())
        return runs

    def command(self, *arguments: object, fresh: str = "") -> Cost:
        def once() -> tuple[Cost, str]:
            if fresh:
                shutil.rmtree(self.folder / fresh, ignore_errors=True)
                (self.folder / fresh).mkdir()
            return self.run(self.teamtune, *arguments)

        return min(self.repeated(once))[0]

    def compile_asker(self, name: str, flags: Sequence[object], libraries: Sequence[object] = (), kokkos: bool = True) -> tuple[Path, Cost]:
        if kokkos:
            lib = Path(self.cmake["Kokkos_DIR"]).parents[1]
            flags, libraries = [*flags, "-fopenmp", "-isystem", lib.parent / "include"], [*libraries, f"-L{lib}", f"-Wl,-rpath,{lib}", "-lkokkoscore", "-ldl"]
        return self.folder / name, self.run(*self.compiler, *flags, HERE / "interface_asker.cpp", "-o", name, *libraries, "-pthread")[0]

    @cache
    def asker(self) -> Path:
        include = Path(self.cmake["CMAKE_HOME_DIRECTORY"]) / "include"
        libraries = [self.build / "bench" / "libteamtune_runtime.a", self.build / "tuner" / "libteamtune_tuner.a"]
        return self.compile_asker("asker", [f"-I{include}/teamtune/instrument", f"-I{include}", "-DTEAMTUNE_LINKED"], libraries)[0]

    @cache
    def site_model(self) -> inputs.Item:
        file = inputs.write_questions(self.folder / "tuned.txt", [("model", 4096)] * 200)
        self.run(self.teamtune, "tune", "--quick", "--any-results", "--out", "site", "--", self.asker(), "tuned", file)
        model: inputs.Item = json.loads((self.folder / "site" / "table.json").read_text())
        return model

    @cache
    def workload_model(self) -> list[inputs.Item]:
        self.run(self.teamtune, "tune", "gemv", "--quick", "--axis", "rows=64", "--axis", "cols=16", "--out", "workload")
        return [json.loads(line) for line in (self.folder / "workload" / "journal.jsonl").read_text().splitlines()]

    @cache
    def table(self, shape: str, count: int, other: int = 0) -> Path:
        table = inputs.site_table(self.site_model(), shape, count, self.seed + other)
        for asked in (1, QUESTIONS) if not other else ():
            inputs.write_questions(self.folder / f"{shape}{count}-{asked}.txt", inputs.questions_for(table, asked, self.seed))
        return inputs.write_table(self.folder / f"{shape}{count}-{other}.json", table)

    @cache
    def journal(self, problems: int, configs: int = 0, start: int = 64) -> Path:
        return inputs.write_journal(self.folder / f"run{problems}-{configs}-{start}", self.workload_model(), range(start, start + problems), configs, self.seed)

    @cache
    def exported(self, way: str, shape: str, count: int) -> tuple[Path, Cost]:
        """The asker with an export, and what compiling it cost."""
        name = f"{way}-{shape}{count}"
        self.run(self.teamtune, "export", self.table(shape, count), f"--{way}", "--out", name + ".out", quiet=True)
        if way == "header":
            return self.compile_asker(name, [f"-I{self.folder}", f'-DTEAMTUNE_LOOKUP_HEADER="{name}.out"'], kokkos=False)
        return self.compile_asker(name, [f"-I{name}.out/include"])

    @cache
    def asking(self, way: str, shape: str, count: int, questions: int, *rounds: int) -> list[Cost]:
        """Of the whole process, and then those that the asker prints."""
        table, cpu = self.table(shape, count), self.site_model()["machines"][0]["cpu"]
        program = self.exported(way, shape, count)[0] if way in ("header", "standalone") else self.asker()
        runs = self.repeated(lambda: self.run(program, way, f"{shape}{count}-{questions}.txt", *rounds, quiet=True, limit=PATIENCE, TEAMTUNE_TABLE=table, ASKER_CPU=cpu))
        return [min(runs)[0], *(Cost(min(map(float, times))) for times in zip(*(text.split() for _, text in runs)))]

    def run_tuned_command(self, count: int) -> Cost:
        return self.command("run", inputs.write_table(self.folder / "commands.json", inputs.command_table(self.site_model(), count)), "--", "true", 3, "{n}")

    def resume(self, problems: int) -> Cost:
        folder = shutil.copytree(self.journal(problems), self.folder / f"resumed{problems}")
        cost = self.command("tune", "gemv", "--quick", "--axis", f"rows=64:{63 + problems}", "--axis", "cols=16", "--out", folder)
        before, after = ((run / "journal.jsonl").read_text().count('"begin"') for run in (self.journal(problems), folder))
        if after != before:
            sys.exit("the finished run was not resumed, but measured again")
        return cost

    def check(self, checked: int, others: int) -> Cost:
        self.workload_model()
        own = json.loads((self.folder / "workload" / "table.json").read_text())
        table = inputs.site_table(self.site_model(), "workloads", others, self.seed)
        table["machines"] += own["machines"]
        table["entries"] += [{**own["entries"][0], "problem": {**own["entries"][0]["problem"], "rows": 64 + number}} for number in range(checked)]
        return self.command("check", inputs.write_table(self.folder / "checked.json", table), "gemv", "--quick", "--challengers", 0, "--out", "out", fresh="out")

    def compare(self, count: int) -> Cost:
        files = inputs.write_launches(self.folder / f"launches{count}", count, self.seed)
        return self.command("compare", "--baseline", *files[::2], "--candidate", *files[1::2])

    def profile(self, count: int) -> Cost:
        file = inputs.write_questions(self.folder / "profiled.txt", [(inputs.label(number), 64) for number in range(count)])
        return self.command("profile", "--out", "out", "--", self.asker(), "instrumented", file, 3, fresh="out")


@dataclass(frozen=True)
class Row:
    interface: str
    # For each kind of input, what its size counts and what it costs.
    costs: dict[str, Callable[[int], Cost]]
    sizes: Sequence[int]


def rows_of(bench: Bench) -> list[Row]:
    def on_tables(interface: str, cost: Callable[[str, int], Cost], shapes: Sequence[str] = inputs.SHAPES) -> Row:
        return Row(interface, {f"entries, {inputs.SHAPE_WORDS[shape]}": partial(cost, shape) for shape in shapes}, ENTRIES)

    def on_asker(way: str, name: str, shapes: Sequence[str] = inputs.SHAPES) -> list[Row]:
        return [on_tables(f"{name}: a process that asks once", lambda shape, count: bench.asking(way, shape, count, 1)[0], shapes),
                on_tables(f"{name}: one that asks {QUESTIONS} questions", lambda shape, count: bench.asking(way, shape, count, QUESTIONS)[0], shapes),
                on_tables(f"{name}: the first alone", lambda shape, count: bench.asking(way, shape, count, 1)[1], shapes),
                on_tables(f"{name}: each new one", lambda shape, count: bench.asking(way, shape, count, QUESTIONS)[2], shapes),
                on_tables(f"{name}: each repeated one", lambda shape, count: bench.asking(way, shape, count, QUESTIONS, 20)[3], shapes)]

    command, table, journal = bench.command, bench.table, bench.journal
    # Compiling takes most of the time.
    compiled = ["workloads", "sizes"]
    return [
        Row("`list`", {"": lambda _: command("list")}, [0]),
        on_tables("`lookup`", lambda shape, count: command("lookup", table(shape, count), inputs.label(0), "size=5000")),
        on_tables("`run`, of `true`", lambda shape, count: command("run", table(shape, count), "--", "true")),
        Row("`run`, of a tuned command", {"entries of commands": bench.run_tuned_command}, ENTRIES),
        *on_asker("call", "A lookup call"),
        *on_asker("site", "A site"),
        *on_asker("instrumented", "An instrumented launch"),
        *on_asker("header", "The lookup header", compiled),
        on_tables("The lookup header: compiling", lambda shape, count: bench.exported("header", shape, count)[1], compiled),
        *on_asker("standalone", "A standalone export", compiled),
        on_tables("A standalone export: compiling", lambda shape, count: bench.exported("standalone", shape, count)[1], compiled),
        on_tables("`table list`", lambda shape, count: command("table", "list", table(shape, count))),
        on_tables("`table merge` of two", lambda shape, count: command("table", "merge", table(shape, count), table(shape, count, 1), "--out", "out/merged.json", fresh="out")),
        on_tables("`export --header`", lambda shape, count: command("export", table(shape, count), "--header")),
        on_tables("`export --standalone`", lambda shape, count: command("export", table(shape, count), "--standalone", "--out", "out", fresh="out")),
        Row("`export --t4`", {"configs": lambda count: command("export", journal(1, count), "--t4")}, CONFIGS),
        Row("`replay`", {"configs": lambda count: command("replay", journal(1, count))}, CONFIGS),
        Row("`report` of one problem", {"configs": lambda count: command("report", journal(1, count), "--out", "page.html")}, CONFIGS),
        Row("`report`", {"problems": lambda count: command("report", journal(count), "--out", "page.html")}, PROBLEMS),
        Row("`merge` of two", {"problems": lambda count: command("merge", journal(count // 2), journal(count // 2, 0, 5000), "--out", "out", fresh="out")}, PROBLEMS),
        Row("`tune`, resuming a finished run", {"problems": bench.resume}, PROBLEMS),
        Row("`check`", {"entries to measure": lambda count: bench.check(count, 10)}, (1, 10, 100)),
        Row("`check` of one entry", {"other entries": lambda count: bench.check(1, count)}, ENTRIES),
        Row("`compare`, five launches a side", {"benchmarks": bench.compare}, (10, 300, 3000)),
        Row("`profile`", {"kernels": bench.profile}, (10, 300, 3000)),
    ]


def print_row(row: Row, every_shape: bool) -> None:
    measured = [(unit, [cost(size) for size in row.sizes]) for unit, cost in row.costs.items()]
    for unit, costs in measured if every_shape else [max(measured, key=lambda one: one[1][-1].seconds / one[1][0].seconds)]:
        small, large = costs[0], costs[-1]
        if len(costs) == 1:
            print(f"| {row.interface} | | {small} | | | |", flush=True)
            continue
        growth = f"{large.seconds / small.seconds:.1f}" + (f", {large.peak_bytes / small.peak_bytes:.1f}" if large.peak_bytes else "")
        print(f"| {row.interface} | {' / '.join(f'{size:,}' for size in row.sizes)} {unit} | {' | '.join(map(str, costs))} | {growth} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--only", default="", metavar="REGEX", help="the interfaces to time")
    parser.add_argument("--every-shape", action="store_true", help="print a row for each shape of table")
    parser.add_argument("--cpu-time", action="store_true", help="time whole processes by that, for a busy machine")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="make the inputs in this new folder, and keep them")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.keep:
            options.keep.mkdir()
        bench = Bench(options.build.resolve(), Path(options.keep or scratch).resolve(), options.seed, options.cpu_time)
        print("| Interface | Sizes | Small | Usual | Large | Growth |\n|---|---|--:|--:|--:|--:|")
        for row in rows_of(bench):
            if re.search(options.only, row.interface):
                print_row(row, options.every_shape)


if __name__ == "__main__":
    main()
