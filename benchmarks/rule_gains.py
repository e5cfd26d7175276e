"""Runs plain_collectives with and without a table's MPI rules, in turns, and prints what the rules gain.

    rule_gains.py TEAMTUNE TABLE PAIRS -- mpiexec -n 16 plain_collectives
"""

import subprocess
import sys
from statistics import geometric_mean, median

Case = tuple[str, int, str]
PACES = ("in a loop", "after a barrier")


def launch(command: list[str]) -> dict[Case, float]:
    lines = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    rows = [line.split() for line in lines]
    return {(row[0], int(row[1]), pace): float(seconds) for row in rows for pace, seconds in zip(PACES, row[2:], strict=True)}


def describe(gains: dict[Case, float]) -> str:
    worst = min(gains, key=lambda case: gains[case])
    slower = sum(gain < 1 / 1.05 for gain in gains.values())
    return f"{geometric_mean(gains.values()):.3f}x; {slower} of {len(gains)} over 5% slower; worst {gains[worst]:.3f}x, {worst[0]} {worst[1]} B"


def main() -> None:
    teamtune, table, pairs, _, *command = sys.argv[1:]
    plain: list[dict[Case, float]] = []
    tuned: list[dict[Case, float]] = []
    for pair in range(int(pairs)):
        turns = [(plain, command), (tuned, [teamtune, "run", table, "--", *command])]
        for launches, words in turns if pair % 2 == 0 else reversed(turns):
            launches.append(launch(words))

    def ratios(first: list[dict[Case, float]], second: list[dict[Case, float]]) -> dict[Case, float]:
        return {case: median(one[case] for one in first) / median(one[case] for one in second) for case in first[0]}

    gains = ratios(plain, tuned)
    # Half of the plain launches against the other half shows what noise alone gives.
    noise = ratios(plain[::2], plain[1::2])
    for pace in PACES:
        print(f"{pace}: {describe({case: gain for case, gain in gains.items() if case[2] == pace})}")
        print(f"  no rules on either side: {describe({case: gain for case, gain in noise.items() if case[2] == pace})}")
        for name in dict.fromkeys(case[0] for case in gains):
            own = [gain for case, gain in gains.items() if (case[0], case[2]) == (name, pace)]
            print(f"  {name} {geometric_mean(own):.3f}x:", " ".join(f"{gain:.2f}" for gain in own))


if __name__ == "__main__":
    main()
