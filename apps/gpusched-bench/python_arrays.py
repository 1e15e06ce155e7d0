"""y = 2 sin x + 1 on a real card: gpusched beside plain CuPy and dask.array, in one run.

It checks every answer, and exits with 1 if a target is missed or could not be measured.
"""

import argparse
import importlib.util
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from typing import Any

import cupy as cp
import cupyx
import gpusched
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float32]
DASK_CHUNK_MIB = 16, 64, 256, 1024
SMALL_CHUNKS, SMALL_CHUNK_ROWS = 2000, 256


def wave(x: Any) -> Any:
    return 2 * cp.sin(x) + 1


def with_gpusched(x: Array, y: Array) -> None:
    gpusched.map(wave, x, out=y)


def with_cupy(x: Array, y: Array) -> None:
    wave(cp.asarray(x)).get(out=y)


def with_dask(mebibytes: int, x: Array, y: Array) -> None:
    dask_array = importlib.import_module("dask.array")
    # With a name of our own, dask does not hash the input.
    blocks = dask_array.from_array(x, chunks=(mebibytes << 20) // x.itemsize, name=False)
    result = wave_of_blocks(blocks.map_blocks(cp.asarray, meta=cp.empty(0, x.dtype)))
    result.map_blocks(cp.asnumpy, meta=x[:0]).store(y, lock=False)


def wave_of_blocks(blocks: Any) -> Any:
    return blocks.map_blocks(wave, meta=cp.empty(0, blocks.dtype))


def best_seconds(
    run: Callable[[], object],
    repeats: int,
    untimed: Callable[[], AbstractContextManager[None]] = nullcontext,
) -> float:
    """After one run to warm up."""
    seconds = []
    for _ in range(repeats + 1):
        with untimed():
            began = time.perf_counter()
            run()
            seconds.append(time.perf_counter() - began)
    return min(seconds[1:])


@contextmanager
def checking(x: Array, y: Array) -> Iterator[None]:
    y[::1009] = np.nan
    yield
    np.testing.assert_allclose(y[::1009], 2 * np.sin(x[::1009]) + 1, atol=1e-5)


def measure(
    label: str, method: Callable[[Array, Array], None], x: Array, y: Array, repeats: int
) -> float:
    memory = cp.get_default_memory_pool()
    memory.free_all_blocks()
    seconds = best_seconds(partial(method, x, y), repeats, partial(checking, x, y))
    print(f"{label:28}{seconds:8.3f} s, {memory.total_bytes() / 2**30:5.2f} GiB in CuPy's pool")
    return seconds


def two_way_seconds(x: Array, y: Array, repeats: int) -> float:
    """The same bytes both ways at once, with no kernel: the least that pinned arrays can take."""
    there, back = cp.empty(x.shape, x.dtype), cp.zeros(y.shape, y.dtype)
    up, down = cp.cuda.Stream(), cp.cuda.Stream()

    def copy() -> None:
        there.data.copy_from_host_async(x.ctypes.data, x.nbytes, up)
        back.data.copy_to_host_async(y.ctypes.data, y.nbytes, down)
        cp.cuda.Device().synchronize()

    return best_seconds(copy, repeats)


def chunk_microseconds(repeats: int) -> float:
    """A chunk with an input and an output, and one operation."""
    x, y = (cupyx.zeros_pinned(SMALL_CHUNKS * SMALL_CHUNK_ROWS, np.float32) for _ in range(2))
    run = partial(gpusched.map, cp.negative, x, out=y, chunk_size=SMALL_CHUNK_ROWS)
    return 1e6 * best_seconds(run, repeats) / SMALL_CHUNKS


def verdict(claim: str, met: bool) -> bool:
    print(f"{'met' if met else 'MISSED':8}{claim}")
    return met


def compare(rows: int, repeats: int) -> list[bool]:
    x = np.random.default_rng(1).random(rows, np.float32)
    y = np.zeros_like(x)
    ours = measure("gpusched", with_gpusched, x, y, repeats)
    plain = measure("plain CuPy", with_cupy, x, y, repeats) / ours
    dask = [
        measure(f"dask.array, {size} MiB chunks", partial(with_dask, size), x, y, repeats) / ours
        for size in (DASK_CHUNK_MIB if importlib.util.find_spec("dask") else ())
    ]
    pinned_x, pinned_y = cupyx.empty_like_pinned(x), cupyx.empty_like_pinned(y)
    pinned_x[:] = x
    ours = measure("gpusched, pinned", with_gpusched, pinned_x, pinned_y, repeats)
    pinned = measure("plain CuPy, pinned", with_cupy, pinned_x, pinned_y, repeats) / ours
    print(f"{'copies alone, pinned':28}{two_way_seconds(pinned_x, pinned_y, repeats):8.3f} s")
    cost = chunk_microseconds(repeats)
    return [
        verdict(f"{plain:.2f} times plain CuPy; the target is 3", plain >= 3),
        verdict(f"{pinned:.2f} times with pinned arrays; the target is 1.7", pinned >= 1.7),
        verdict(f"{min(dask):.2f} times dask.array at its best", min(dask) > 1)
        if dask
        else verdict("dask is not installed", False),
        verdict(f"{cost:.0f} us a chunk; the target is 100", cost <= 100),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gibibytes", type=float, default=4, help="of each array; default 4")
    parser.add_argument("--repeats", type=int, default=3, help="the best counts; default 3")
    arguments = parser.parse_args()
    with gpusched.Pool("0") as pool:
        print(f"{pool.workers[0].model}, CuPy {cp.__version__}")
        return not all(compare(int(arguments.gibibytes * 2**30) // 4, arguments.repeats))


if __name__ == "__main__":
    sys.exit(main())
