#!/usr/bin/env python3
"""Kills, stops and signals teamtune's processes and fills their disk, at seeded moments, and checks what is left.

Each episode runs one command again and again under faults, and then lets it finish. Its journal must still have every
measurement that was ever written, every config must have the status that it deserves, and no process may be left.
"""

import argparse
import contextlib
import json
import os
import random
import resource
import signal
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

TIMEOUT_SECONDS = 0.4
FAULTS_PER_EPISODE = 10
# What each value of the test workloads' `fault` axis deserves. Every other config is innocent.
GUILT = {"off": "wrong", "hang": "timeout", **dict.fromkeys(["segfault", "abort", "exit", "kill", "terminate", "mpi_abort"], "crashed")}
CAUGHT = ("guilty configs caught", "hanging configs killed four times, and so recorded as crashed")
SIGNALS = [signal.SIGKILL, signal.SIGKILL, signal.SIGKILL, signal.SIGTERM, signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGABRT]

Line = dict[str, Any]


def commands(program: str, mpiexec: str, choices: random.Random) -> dict[str, list[str]]:
    def faults(*names: str) -> list[str]:
        return ["--axis", "fault=none," + ",".join(choices.sample(names, 2))]

    pauses = ["--axis", "pause_us=200,2001:2012"]
    erratic = [*faults("off", "hang", "segfault", "abort", "exit", "kill", "terminate"), *pauses]
    ring = faults("off", "hang", "segfault", "mpi_abort")
    return {
        "team": [program, "sweep", "faulty", *faults("off", "hang", "segfault", "abort", "exit"), *pauses, "--axis", "rows=1:2"],
        "call": [program, "sweep", "erratic", *erratic, "--axis", "rows=1:3"],
        "exchange": [program, "sweep", "faulty_ring", *ring],
        "kernel on two ranks": [program, "sweep", "erratic_ranks", *erratic, "--ranks", "2"],
        "dealt out to two ranks": [program, "sweep", "erratic", *erratic, "--axis", "rows=1:6", "--ranks", "2"],
        "under mpiexec": [mpiexec, "-n", "2", program, "sweep", "erratic_ranks", *erratic],
    }


def key_of(line: Line) -> str:
    return json.dumps([line["problem"], line["config"]], sort_keys=True)


def measurements_in(journal: Path) -> list[Line]:
    try:
        whole_lines = journal.read_text().split("\n")[:-1]
    except FileNotFoundError:
        return []
    return [{"status": "ok", **json.loads(text), "kind": ""} for text in whole_lines if '"status"' in text or '"second_look"' in text]


def judgement_of(line: Line, deserved: str) -> str:
    if line["status"] == deserved:
        return CAUGHT[0]
    # A hang lasts long enough for the campaign to kill every worker that tries it.
    was_killed = (deserved, line["status"]) == ("timeout", "crashed") and line["facts"]["workers_lost"] >= 4
    return CAUGHT[1] if was_killed else "guilty configs misjudged"


@dataclass
class Episode:
    command: list[str]
    folder: Path
    choices: random.Random
    written: dict[str, Line] = field(default_factory=dict)
    findings: Counter[str] = field(default_factory=Counter)

    def start(self) -> "subprocess.Popen[bytes]":
        command = [*self.command, "--timeout", f"{TIMEOUT_SECONDS}s", "--out", str(self.folder)]
        with self.folder.with_suffix(".log").open("a") as log:
            return subprocess.Popen(command, env={**os.environ, "EPISODE": str(self.folder)}, stdout=log, stderr=log, start_new_session=True)

    def processes(self) -> Iterator[int]:
        for environment in Path("/proc").glob("[0-9]*/environ"):
            with contextlib.suppress(OSError):
                if f"EPISODE={self.folder}\0".encode() in environment.read_bytes():
                    yield int(environment.parent.name)

    def send(self, which: signal.Signals, pids: list[int]) -> None:
        for pid in pids:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, which)

    def fill_disk(self, pids: list[int]) -> None:
        sizes = [0]
        for journal in self.folder.glob("**/journal.jsonl"):
            with contextlib.suppress(FileNotFoundError):
                sizes.append(journal.stat().st_size)
        limit = max(sizes) + self.choices.randrange(2000)
        for pid in pids:
            # A process whose disk is already fuller may not be given room again.
            with contextlib.suppress(ProcessLookupError, PermissionError):
                resource.prlimit(pid, resource.RLIMIT_FSIZE, (limit, limit))

    def strike(self, pids: list[int]) -> str:
        kind = self.choices.choices(["one", "all", "stop", "disk"], [6, 1, 1.5, 1.5])[0]
        which = self.choices.choice(SIGNALS)
        if kind == "stop":
            self.send(signal.SIGSTOP, pids)
            time.sleep(1.5 * TIMEOUT_SECONDS)
            self.send(signal.SIGCONT, pids)
            return "all stopped for longer than --timeout"
        if kind == "disk":
            self.fill_disk(pids)
            return "full disk"
        # The youngest processes are the workers and ranks.
        self.send(which, pids if kind == "all" else self.choices.choices(pids, range(1, len(pids) + 1)))
        return f"{which.name} to {kind}"

    def note_written(self) -> None:
        for journal in [self.folder / "journal.jsonl", *self.folder.glob(".rank-*/journal.jsonl")]:
            self.written.update({key_of(line): line for line in measurements_in(journal)})

    def after_run(self) -> None:
        deadline = time.monotonic() + 60
        while left := list(self.processes()):
            if time.monotonic() > deadline:
                self.findings["processes left"] += len(left)
                subprocess.run(["ps", "-o", "stat,wchan,args", *map(str, left)], check=False)
                self.send(signal.SIGKILL, left)
            time.sleep(0.01)
        self.note_written()

    def run_under_faults(self, most: int, longest_pause: float) -> list[str]:
        faults: list[str] = []
        status = None
        while status != 0 and len(faults) < most:
            process = self.start()
            while process.poll() is None and len(faults) < most:
                time.sleep(self.choices.uniform(0, longest_pause))
                self.note_written()
                if process.poll() is None and (pids := sorted(self.processes())):
                    faults.append(self.strike(pids))
            status = process.wait(timeout=120)
            self.after_run()
        return faults

    def finish(self) -> None:
        # With no supervisor, a guilty config ends the job up to four times.
        for _ in range(12 if self.command[1] == "-n" else 1):
            status = self.start().wait(timeout=120)
            self.after_run()
            if status == 0:
                return
        self.findings["commands that did not finish"] += 1

    def judge(self, expected: set[str]) -> None:
        lines = measurements_in(self.folder / "journal.jsonl")
        final = {key_of(line): line for line in lines}
        self.findings["measurements lost"] += sum(line not in lines for line in self.written.values()) + len(expected - final.keys())
        for line in lines:
            deserved = GUILT.get(line["config"].get("fault"))
            if line["status"] == "skipped":
                continue
            if deserved is None:
                self.findings["innocent configs blamed"] += line["status"] != "ok"
            else:
                self.findings[judgement_of(line, deserved)] += 1
        table = self.folder / "table.json"
        entries = json.loads(table.read_text())["entries"] if table.exists() else []
        answered = {json.dumps(entry["problem"], sort_keys=True) for entry in entries if entry["speedup"] is not None}
        self.findings["problems unanswered"] += len({json.dumps(line["problem"], sort_keys=True) for line in lines} - answered)


def configs_of(command: list[str], folder: Path) -> set[str]:
    """What the command measures when nothing disturbs it, with the guilty configs made harmless."""
    (tickets := folder.with_suffix(".tickets")).write_text("0")
    subprocess.run([*command, "--quick", "--timeout", "0.1s", "--out", folder], env={**os.environ, "TICKETS": str(tickets)}, capture_output=True, check=False)
    return {key_of(line) for line in measurements_in(folder / "journal.jsonl")}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="tests/test_workloads of a build")
    parser.add_argument("--faults", type=int, default=1000)
    parser.add_argument("--pause", type=float, default=0.5, help="the most seconds between two faults")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--mpiexec", default="mpiexec")
    parser.add_argument("--keep", type=Path, help="a new folder for the episodes' journals and output")
    options = parser.parse_args()

    choices = random.Random(options.seed)
    faults: Counter[str] = Counter()
    episodes: Counter[str] = Counter()
    findings: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as temporary:
        root = (options.keep or Path(temporary)).absolute()
        root.mkdir(exist_ok=True)
        while faults.total() < options.faults:
            number = episodes.total()
            every_kind = list(commands(options.program, options.mpiexec, choices).items())
            kind, command = every_kind[number % len(every_kind)]
            episode = Episode(command, root / str(number), choices)
            faults.update(episode.run_under_faults(min(FAULTS_PER_EPISODE, options.faults - faults.total()), options.pause))
            episode.finish()
            episode.judge(configs_of(command, root / f"{number}-calm"))
            episodes[kind] += 1
            findings.update(episode.findings)
            if bad := {what: count for what, count in episode.findings.items() if count and what not in CAUGHT}:
                print(f"episode {number}, {kind}: {bad}", flush=True)

    for counts in (faults, episodes, findings):
        print("\n".join(f"{count:6} {what}" for what, count in sorted(counts.items())), end="\n\n")
    return int(findings.total() > sum(findings[what] for what in CAUGHT))


if __name__ == "__main__":
    raise SystemExit(main())
