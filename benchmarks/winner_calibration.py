#!/usr/bin/env python3
"""Measures how often what `tune` claims holds in later runs of the program.

Each run is one `tune`, followed by ten `check`s of its table, each of which times every winner against the default
in new processes. Ctrl-C gives the figures for the runs so far.
"""

import argparse
import contextlib
import csv
import itertools
import json
import statistics
import subprocess
import tempfile
import time
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

LATER_LAUNCHES = 10

Entry = dict[str, Any]


@dataclass
class Answer:
    """One entry of one table, and the speed-ups that its winner had later."""

    entry: Entry
    later: list[float]

    @property
    def problem(self) -> str:
        return " ".join([self.entry["workload"], *(f"{name}={value}" for name, value in self.entry["problem"].items())])

    @property
    def is_claim(self) -> bool:
        return bool(self.entry["best"] != self.entry["default"])

    @property
    def later_mean(self) -> float:
        return statistics.fmean(self.later)

    @property
    def holds(self) -> bool:
        low, high = self.entry["speedup_interval"]
        return bool(low <= self.later_mean <= high)


def timed(*command: str | Path) -> float:
    start = time.monotonic()
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    # `check` ends with 1 for a winner that has lost, which is one of the things to count.
    if done.returncode > 1:
        raise SystemExit(done.stderr)
    return time.monotonic() - start


def has_values(row: dict[str, str], prefix: str, values: dict[str, Any]) -> bool:
    return all(row.get(prefix + name) == str(value) for name, value in values.items())


def later_speedups(entry: Entry, rows: list[dict[str, str]]) -> list[float]:
    ours = [r for r in rows if r["confirmed_seconds"] and r["workload"] == entry["workload"] and has_values(r, "problem_", entry["problem"])]
    default = {row["run"]: float(row["confirmed_seconds"]) for row in ours if row["is_default"] == "1"}
    return [default[row["run"]] / float(row["confirmed_seconds"]) for row in ours if has_values(row, "config_", entry["best"])]


def check_later(program: str, tuned: Path) -> list[Answer]:
    table = json.loads((tuned / "table.json").read_text())
    answers = [Answer(entry, []) for entry in table["entries"]]
    table["entries"] = [answer.entry for answer in answers if answer.is_claim]
    if not table["entries"]:
        return answers
    (tuned / "claims.json").write_text(json.dumps(table))
    folders = [tuned / f"later-{launch}" for launch in range(LATER_LAUNCHES)]
    for seed, folder in enumerate(folders, 1):
        timed(program, "check", tuned / "claims.json", "--challengers", "0", "--seed", str(seed), "--out", folder)
    timed(program, "report", *folders, "--csv", tuned / "later.csv", "--out", tuned / "later.html")
    with (tuned / "later.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    return [Answer(answer.entry, later_speedups(answer.entry, rows)) for answer in answers]


def print_figures(answers: list[Answer]) -> None:
    claims = [answer for answer in answers if answer.is_claim]
    print("verdicts:", dict(Counter(answer.entry.get("verdict") for answer in answers)))
    if not claims:
        return
    for claim in claims:
        if not claim.holds:
            low, high = claim.entry["speedup_interval"]
            print(f"  outside: {claim.problem}: {low:.4g} to {high:.4g}, later {claim.later_mean:.4g}")
    print(f"the later mean is inside the interval for {sum(claim.holds for claim in claims)} of {len(claims)} claims")
    print(f"{sum(claim.later_mean < 1 for claim in claims)} winners were later slower than the default")
    widths = [claim.entry["speedup_interval"][1] / claim.entry["speedup"] - 1 for claim in claims]
    processes = [claim.entry.get("processes", 1) for claim in claims]
    print(f"the median claim is good to {statistics.median(widths):.1%}, from {statistics.median(processes):g} processes")

    gains: dict[str, list[float]] = defaultdict(list)
    for claim in claims:
        gains[claim.problem].append(claim.later_mean)
    large = [answer for answer in answers if statistics.median(gains.get(answer.problem, [1.0])) >= 2]
    missed = Counter(answer.entry.get("verdict") for answer in large if not answer.is_claim)
    print(f"of {len(large)} answers where 2x is to be had, {missed['undecided']} were undecided", end=" ")
    print(f"and {missed.total() - missed['undecided']} kept the default in silence")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("tunes", nargs="+", metavar="ARGUMENTS", help="for one tune command, in quotes")
    parser.add_argument("--runs", type=int, default=10, help="of each command")
    parser.add_argument("--baseline", help="another teamtune, to compare the wall time with")
    options = parser.parse_args()

    answers: list[Answer] = []
    seconds: dict[tuple[str, str], list[float]] = defaultdict(list)
    programs = [program for program in (options.baseline, options.program) if program]
    with contextlib.suppress(KeyboardInterrupt), tempfile.TemporaryDirectory() as root:
        for seed, tune in itertools.product(range(1, options.runs + 1), options.tunes):
            folders = {program: Path(tempfile.mkdtemp(dir=root)) for program in programs}
            times = [timed(program, "tune", *tune.split(), "--seed", str(seed), "--out", folders[program]) for program in programs]
            for program, taken in zip(programs, times):
                seconds[tune, program].append(taken)
            answers += check_later(options.program, folders[options.program])
    print_figures(answers)
    for tune in options.tunes:
        if ours := seconds[tune, options.program]:
            ratio = f", {sum(ours) / sum(seconds[tune, options.baseline]):.2f} times the baseline" if options.baseline else ""
            print(f"tune {tune}: {statistics.fmean(ours):.2f} s in {len(ours)} runs{ratio}")


if __name__ == "__main__":
    main()
