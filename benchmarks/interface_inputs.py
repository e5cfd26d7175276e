"""Inputs of any size for interface_costs.py. Each is grown from what a real run wrote, with seeded random values."""

import json
import random
from pathlib import Path
from typing import Any

Item = dict[str, Any]
Question = tuple[str, int]

# How a table comes to be large.
SHAPES = ["workloads", "sizes", "machines", "kernels"]
SHAPE_WORDS = {"workloads": "3 to a workload", "sizes": "of one workload", "machines": "of up to 100 machines", "kernels": "of kernels with one label"}
PARTS = ["flux", "halo", "eos", "advect", "remap", "limit", "source", "reduce"]


def label(number: int) -> str:
    return f"{PARTS[number % 8]}::{PARTS[number // 8 % 8]}_{number}"


def site_table(model: Item, shape: str, count: int, seed: int) -> Item:
    """`model` is a table with one site's entry. The first machine and the kernel of the first entry stay as they are."""
    rng = random.Random(seed)
    entry, here = model["entries"][0], model["machines"][0]
    others = min(99, count // 5 - 1) if shape == "machines" else 0
    machines = [here] + [{**here, "id": f"{rng.getrandbits(48):012x}", "cpu": f"Processor {number}"} for number in range(others)]
    sizes = rng.sample(range(16, 1 << 22), count)
    entries = []
    for number in range(count):
        place, machine = divmod(number, len(machines))
        facts = {**entry["facts"], "end": sizes[place], "cpp": f"auto tuned = policy;\ntuned.set_chunk_size({rng.randrange(512)});\nKokkos::parallel_for(label, tuned, functor);"}
        if shape == "kernels" and number >= 3:
            facts |= {"kernel": f"k{number // 3:016x}", "kernel_family": f"k{number // 3 + count:016x}"}
        speedup = round(rng.uniform(1.1, 3), 3)
        entries.append({**entry, "workload": label(0 if shape in ("sizes", "kernels") else place // 3), "problem": {"size": sizes[place]},
                        "machine": machines[machine]["id"], "best": {**entry["default"], "chunk_size": 1 << rng.randrange(20, 24)}, "verdict": "gain",
                        "speedup": speedup, "speedup_interval": [round(0.97 * speedup, 3), round(1.03 * speedup, 3)], "facts": facts,
                        "ties": [{"config": {**entry["default"], "chunk_size": 4 << tie}, "seconds": entry["seconds"]} for tie in range(rng.randrange(3))]})
        entries[-1].pop("left_out", None)
    programs = [{"command": "./app", "machine": machine["id"], "default_seconds": 2, "seconds": 1, "speedup": 2, "speedup_interval": [1.9, 2.1], "runs": 5} for machine in machines]
    return {**model, "machines": machines, "programs": programs, "entries": entries}


def command_table(model: Item, count: int) -> Item:
    """For the commands `true NUMBER {n}`."""
    machine = {**model["machines"][0], "backend": "any", "tuned_in": "command"}
    entries = [{**model["entries"][0], "workload": "true", "problem": {"command": f"true {number} '{{n}}'", "default": "n=1"}, "best": {"n": 2}, "default": {"n": 1},
                "facts": {"cpp": f"true {number} 2"}, "ties": []} for number in range(count)]
    return {"machines": [machine], "programs": [], "entries": entries}


def write_table(path: Path, table: Item) -> Path:
    lists = [f'"{name}": [\n  ' + ",\n  ".join(map(json.dumps, table[name])) + "\n ]" for name in ("machines", "programs", "entries")]
    path.write_text('{"format": "teamtune-table", "version": 2,\n ' + ",\n ".join(lists) + "\n}\n")
    return path


def questions_for(table: Item, count: int, seed: int) -> list[Question]:
    """Under the table's labels, at sizes that are seldom tuned ones."""
    rng = random.Random(seed)
    return [(rng.choice(table["entries"])["workload"], int(2 ** rng.uniform(10, 22))) for _ in range(count)]


def write_questions(path: Path, questions: list[Question]) -> Path:
    path.write_text("".join(f"{name} {size}\n" for name, size in questions))
    return path


def write_journal(folder: Path, model: list[Item], problems: range, configs: int, seed: int) -> Path:
    """`model` is the journal of one finished problem, whose `rows` vary here. With no `configs`, each has the model's."""
    rng = random.Random(seed)
    first = {line["kind"]: line for line in reversed(model)}
    measured = [line for line in model if line["kind"] == "measurement"]
    default = first["problem"]["default"]
    if configs:
        grid = [{**default, "team_size": 1 + number % 32, "vector_length": 1 << (number // 32 % 4), "row_block": 1 + number // 128} for number in range(configs - 1)]
        measured = [{**first["measurement"], "config": config} for config in [default, *grid]]
    rivals = [line for line in measured if line["config"] != default and line["status"] == "ok"]
    lines = [first["start"], first["machine"]]

    def samples(seconds: float, count: int) -> list[float]:
        return [seconds * rng.lognormvariate(0, 0.01) for _ in range(count)]

    for rows in problems:
        seconds, finalist = 1e-8 * rows, first["confirmation"]["finalists"][0]
        own = [first["setup"], first["problem"]]
        for line in measured:
            own += [{"kind": "begin", "config": line["config"]}, {**line, "seconds": samples(seconds * rng.uniform(1, 4), 3)}]
        ranked = [line["config"] for line in rng.sample(rivals, 3)] + [default]
        own.append({**first["confirmation"], "finalists": [{**finalist, "config": config, "seconds": samples(seconds * (1 + place / 3), 20)} for place, config in enumerate(ranked)]})
        own.append(first["finished"])
        lines += [{**line, "problem": {**line["problem"], "rows": rows}} if "problem" in line else line for line in own]
    folder.mkdir()
    (folder / "journal.jsonl").write_text("".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines))
    return folder


def write_launches(folder: Path, count: int, seed: int) -> list[Path]:
    """Google Benchmark's files for ten launches of one suite."""
    rng = random.Random(seed)
    times = [10 ** rng.uniform(3, 7) for _ in range(count)]
    folder.mkdir()
    files = [folder / f"{launch}.json" for launch in range(10)]
    for launch, file in enumerate(files):
        rows = [{"name": label(number), "run_name": label(number), "run_type": "iteration", "repetitions": 1, "repetition_index": 0, "threads": 1, "iterations": 1000,
                 "real_time": (taken := time * rng.lognormvariate(0, 0.01)), "cpu_time": taken, "time_unit": "ns"} for number, time in enumerate(times)]
        file.write_text(json.dumps({"context": {"date": f"2025-01-01T00:00:{launch:02}+00:00", "num_cpus": 2}, "benchmarks": rows}, indent=2))
    return files
