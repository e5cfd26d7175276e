#!/usr/bin/env python3
"""Tunes gemv, spmv and batched_gemm on a spread of shapes and matrices, and times the winners against their peers."""

import argparse
import subprocess
import sys
import time
from pathlib import Path

# Rows and columns: odd, tall, wide, and small enough for a cache.
SHAPES = [(5003, 4099), (1000003, 24), (60001, 333), (37, 600001), (700, 30000), (1000, 1000), (250007, 100)]
SHAPES += [(6007, 3511), (150001, 200), (96, 170003), (30011, 777), (1800, 1800)]
SHAPES += [(7001, 2903), (400009, 50), (150, 120011), (20011, 1100), (1300, 1500)]
SHAPES += [(9001, 2222), (250003, 77), (333, 65537), (12000, 1600), (2100, 1111)]
MATRICES = ["plane", "solid", "scattered", "circuit", "orbitals", "elements"]
ORDERS = [3, 5, 12, 20, 27, 37, 48, 56]
# No kernel was changed with these in view.
HELD_BACK_SHAPES = [(8009, 2500), (300007, 64), (256, 80021), (15000, 1280), (1700, 1400)]
HELD_BACK_MATRICES = ["unstructured", "saddle", "web", "particles", "roads", "constraints"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build with TEAMTUNE_BENCHMARKS=ON")
    parser.add_argument("out", type=Path, help="takes the matrices, 0.6 GB each, and a results folder for each workload")
    parser.add_argument("--only", choices=["gemv", "spmv", "batched_gemm"], action="append")
    parser.add_argument("--held-back", action="store_true", help="only shapes and matrices to which no kernel is fitted")
    parser.add_argument("--orders", type=int, nargs="+", help="of batched_gemm, in place of the usual ones")
    parser.add_argument("--matrices", type=Path, help="keep the matrices here instead")
    parser.add_argument("--cells", type=int, default=1 << 22, help="in all matrices of a batch; 16777216 for a GPU")
    options = parser.parse_args()
    build: Path = options.build.resolve()

    def tune(workload: str, **axes: object) -> None:
        flags = [part for name, values in axes.items() for part in ("--axis", f"{name}={values}")]
        subprocess.run([build / "teamtune", "tune", workload, *flags, "--out", options.out / workload], check=True, stdout=sys.stderr)

    workloads = options.only or ["gemv", "spmv", "batched_gemm"]
    if "gemv" in workloads:
        variants = {"layout": "right,left", "precision": "double,float"}
        if not options.held_back:
            tune("gemv", **variants)
        for rows, cols in HELD_BACK_SHAPES if options.held_back else SHAPES:
            tune("gemv", rows=rows, cols=cols, **variants)
    if "spmv" in workloads:
        folder: Path = options.matrices or options.out
        folder.mkdir(parents=True, exist_ok=True)
        files = [folder / f"{name}.mtx" for name in (HELD_BACK_MATRICES if options.held_back else MATRICES)]
        for file in files:
            if not file.exists():
                subprocess.run([build / "benchmarks" / "make_matrix", file.stem, "18e6", file], check=True)
        start = time.monotonic()
        tune("spmv", matrix=",".join(map(str, files)))
        print(f"tune spmv on {len(files)} files: {time.monotonic() - start:.1f} s", flush=True)
        if not options.held_back:
            tune("spmv")
    if "batched_gemm" in workloads:
        if not options.orders:
            tune("batched_gemm")
        for order in options.orders or ORDERS:
            tune("batched_gemm", order=order, batch=options.cells // order**2)
    subprocess.run([build / "benchmarks" / "peers", *(options.out / workload for workload in workloads)], check=True)


if __name__ == "__main__":
    main()
