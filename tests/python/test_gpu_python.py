"""The package with CuPy, PyTorch and Numba on a real card, whole and in partitions."""

import os
import signal
import threading
import time
from functools import partial
from typing import Any

from python.support import Lazy, PackageTest, gpusched, needs, np
from support.gpu import need_partitions

cp, torch = Lazy("cupy"), Lazy("torch")
PARTITIONS = "0@16,0@8,0@8"


class Card(PackageTest):
    def each_pool(self) -> Any:
        for devices in "0", PARTITIONS:
            if "@" in devices:
                need_partitions(devices)
            with gpusched.Pool(devices):
                yield devices

    def check_example(self, name: str) -> None:
        self.assert_example(name, GPUSCHED_DEVICES="0")
        need_partitions(PARTITIONS)
        self.assert_example(name, GPUSCHED_DEVICES=PARTITIONS, GPUSCHED_POLICY="static")

    def check_expressions(self, library: Any) -> None:
        """In integers, and in many chunks, so that one wrong order of streams shows."""
        map = partial(gpusched.map, library=library, max_chunk=1 << 16)
        reduce = partial(gpusched.reduce, library=library, max_chunk=1 << 16)
        x, row = np.arange(3 << 22).reshape(-1, 3), np.array([1, 2, 3])
        self.assert_same(map(lambda x, r: x * r + 1, x, gpusched.whole(row)), x * row + 1)
        strided, flags = map(lambda x: (x[:, 1], x > 9), np.asfortranarray(x))
        self.assert_same(strided, x[:, 1])
        self.assert_same(flags, x > 9)
        self.assert_same(map(lambda x: x + 1, x, out=np.empty(x.shape), halo=2), x + 1.0)
        self.assert_same(map(lambda x: x + 1, x[:0]), x[:0])
        self.assert_same(reduce(lambda x: x.sum(0), x), x.sum(0))
        self.assert_same(reduce(lambda x: x[x % 3 == 0], x, combine=np.append), x[:, 0])
        with self.assertRaisesRegex(ValueError, "returned shape"):
            map(lambda x: x.sum(), x)

    @needs("cupy")
    def test_cupy(self) -> None:
        def is_current(x: Any) -> bool:
            return cp.cuda.get_current_stream().ptr == gpusched.current_chunk().stream.ptr != 0

        for _ in self.each_pool():
            self.check_expressions("cupy")
            self.assertTrue(gpusched.reduce(is_current, np.zeros(999), combine=min))
        self.check_example("with_cupy.py")

    @needs("cupy")
    def test_resident_arrays(self) -> None:
        self.check_example("jacobi.py")

    @needs("torch")
    def test_torch(self) -> None:
        def is_current(x: Any) -> bool:
            on_stream = torch.cuda.current_stream() == gpusched.current_chunk().stream
            return x.is_cuda and on_stream and not torch.is_grad_enabled()

        for _ in self.each_pool():
            self.check_expressions("torch")
            with torch.no_grad():
                self.assertTrue(
                    gpusched.reduce(is_current, np.zeros(999), combine=min, library="torch")
                )
        self.check_example("with_torch.py")

    @needs("numba")
    def test_numba(self) -> None:
        self.check_example("with_numba.py")

    @needs("pycuda")
    def test_pycuda(self) -> None:
        self.check_example("with_pycuda.py")

    @needs("cupy", "torch")
    def test_dlpack_and_the_array_interface(self) -> None:
        x = np.arange(1 << 24)
        for _ in self.each_pool():
            for library in cp.from_dlpack, cp.asarray, torch.from_dlpack:
                y = gpusched.map(lambda x: 3 * x + 1, x, library=library, max_chunk=1 << 18)
                self.assert_same(y, 3 * x + 1)

    @needs("cupy")
    def test_an_array_larger_than_the_free_memory(self) -> None:
        self.open("0")
        ballast = cp.empty(cp.cuda.Device(0).mem_info[0] - (1 << 30), "u1")
        x = np.arange(1 << 28)
        self.assertGreater(x.nbytes, cp.cuda.Device(0).mem_info[0])
        self.assert_same(gpusched.map(lambda x: 2 * x + 1, x), 2 * x + 1)
        del ballast

    @needs("cupy")
    def test_ctrl_c_stops_a_run_within_a_second(self) -> None:
        sent = []

        def interrupt() -> None:
            sent.append(time.monotonic())
            os.kill(os.getpid(), signal.SIGINT)

        def odd(rows: range) -> Any:
            return (cp.arange(rows.start, rows.stop) & 1).sum()

        for _ in self.each_pool():
            for endless in (
                partial(gpusched.reduce, odd, range(2**62)),
                partial(gpusched.primes.count, 10**16),
            ):
                self.assertEqual(gpusched.reduce(odd, range(10**8), policy="static"), 10**8 // 2)
                threading.Timer(1, interrupt).start()
                with self.assertRaises(KeyboardInterrupt):
                    endless()
                self.assertLess(time.monotonic() - sent[-1], 1)

    def test_primes(self) -> None:
        self.open("0")
        self.assertEqual(gpusched.primes.count(10**12), 37607912018)
        self.assertEqual(gpusched.primes.count(10**10, tuplet=2), 27412679)
        self.assertEqual(gpusched.primes.gaps(10**10, min_gap=350).tolist(), [[4302407359, 354]])
