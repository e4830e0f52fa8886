"""Times saxpy through the Python package, beside each framework's own way to run a custom kernel.

cargo xtask build-ptx --manifest-path tests/python/Cargo.toml
python benches/python/launches.py --out benches/h100.json
"""

import argparse
import json
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import cupy
import jax
import torch
import triton
import triton.language as tl

import warpsmith

CUDA_SAXPY = """extern "C" __global__ void saxpy(float a, const float* x, float* y, long n) {
    long i = blockIdx.x * (long)blockDim.x + threadIdx.x;
    if (i < n) y[i] += a * x[i];
}"""

# Takes `y`, and gives `2x + y`.
Step = Callable[[Any], Any]


class Contest(NamedTuple):
    framework: str
    peer: str
    y: Any
    ours: Step
    theirs: Step
    wait: Callable[[Any], object]


@triton.jit
def triton_saxpy(a: tl.tensor, x: tl.tensor, y: tl.tensor, n: tl.tensor) -> None:
    i = tl.program_id(0) * 1024 + tl.arange(0, 1024)
    tl.store(y + i, a * tl.load(x + i, i < n) + tl.load(y + i, i < n), i < n)


def on_pytorch(saxpy: warpsmith.Kernel, n: int) -> Contest:
    x = torch.rand(n, device="cuda")

    def theirs(y: Any) -> Any:
        triton_saxpy[(-(-n // 1024),)](2.0, x, y, n)
        return y

    def wait(_: Any) -> None:
        torch.cuda.synchronize()

    return Contest("PyTorch", "Triton", x.clone(), lambda y: saxpy(2.0, x, y), theirs, wait)


def on_cupy(saxpy: warpsmith.Kernel, n: int) -> Contest:
    x, kernel = cupy.random.rand(n, dtype="f4"), cupy.RawKernel(CUDA_SAXPY, "saxpy")

    def theirs(y: Any) -> Any:
        kernel((-(-n // 256),), (256,), (cupy.float32(2), x, y, n))
        return y

    def wait(y: Any) -> None:
        y.device.synchronize()

    return Contest("CuPy", "RawKernel", x.copy(), lambda y: saxpy(2.0, x, y), theirs, wait)


def on_jax(saxpy: warpsmith.Kernel, n: int) -> Contest:
    x = jax.random.uniform(jax.random.key(0), n)
    ours = jax.jit(lambda x, y: saxpy(2.0, x, y), donate_argnums=1)
    theirs = jax.jit(lambda x, y: 2.0 * x + y, donate_argnums=1)
    return Contest(
        "JAX", "XLA", x + 0, lambda y: ours(x, y), lambda y: theirs(x, y), jax.block_until_ready
    )


def row(contest: Contest, n: int) -> dict[str, Any]:
    y, steps = contest.y, (contest.ours, contest.theirs)
    first, second = (step(y + 0) for step in steps)
    assert bool((first == second).all()), f"the results differ on {contest.framework}"
    calls = 200 if n < 1 << 24 else 10
    batches: tuple[list[float], list[float]] = [], []
    for _ in range(9):
        for step, times in zip(steps, batches, strict=True):
            start = time.perf_counter()
            for _ in range(calls):
                y = step(y)
            contest.wait(y)
            times.append((time.perf_counter() - start) / calls * 1e6)
    ours_us, peer_us = (round(statistics.median(times), 2) for times in batches)
    name = f"saxpy on {contest.framework} arrays, {n:,}"
    print(f"{name}: {ours_us} µs, and {peer_us} µs with {contest.peer}")
    return {
        "group": "python",
        "name": name,
        "ours_us": ours_us,
        "peer": contest.peer,
        "peer_us": peer_us,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ptx", type=Path, default="target/ptx", help="where `build-ptx` wrote")
    parser.add_argument("--out", type=Path, help="a report whose `python` rows to replace")
    options = parser.parse_args()
    saxpy = warpsmith.load(options.ptx / "python_tests")["saxpy"]
    rows = [
        row(on(saxpy, n), n) for on in (on_pytorch, on_cupy, on_jax) for n in (1000, 100_000_003)
    ]
    if options.out:
        report = json.loads(options.out.read_text())
        report["rows"] = [old for old in report["rows"] if old["group"] != "python"] + rows
        options.out.write_text(json.dumps(report, indent=2, ensure_ascii=False) + "\n")


if __name__ == "__main__":
    main()
