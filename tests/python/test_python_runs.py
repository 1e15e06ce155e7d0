"""Pools, exceptions, Ctrl-C, checkpoints, progress and reports, on CPU workers."""

import decimal
import itertools
import json
import os
import shutil
import signal
import sys
import threading
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from cli.command import PATIENCE, SOURCE, known
from python.support import PackageTest, gpusched, np, run_python

ENDLESS = range(2**62)


class Runs(PackageTest):
    def test_exceptions_come_back_with_their_tracebacks(self) -> None:
        pool = self.open()
        for kind in ZeroDivisionError, SystemExit, KeyboardInterrupt:
            raised = []

            def faulty(rows: range, kind: type = kind, raised: list = raised) -> int:
                if 50 in rows:
                    raised.append(kind("100% wrong\0"))
                    raise raised[-1]
                return 0

            try:
                pool.reduce(faulty, ENDLESS, chunk_size=10)
            except kind as error:
                self.assertEqual([error], raised)
                self.assertEqual(traceback.extract_tb(error.__traceback__)[-1].name, "faulty")
                self.assertRegex(error.__notes__[0], r"on cpu\d, in rows 50:60")
            self.assertEqual(pool.reduce(len, range(100)), 100)
        with self.assertRaises(ZeroDivisionError):
            pool.reduce(len, ENDLESS, combine=lambda a, b: 1 // 0)
        with self.assertRaises(ZeroDivisionError):
            pool.reduce(len, ENDLESS, progress=lambda _: 1 // 0)
        with decimal.localcontext() as context, self.assertRaises(decimal.Inexact):
            context.traps[decimal.Inexact] = True  # it is a context variable
            pool.reduce(lambda _: decimal.Decimal(1) / 3, range(10))
        with self.assertRaisesRegex(gpusched.Error, "cannot use the pool that is running it"):
            pool.reduce(lambda rows: gpusched.reduce(len, rows), range(10))

    def test_a_function_can_give_up_on_its_worker(self) -> None:
        pool = self.open()

        def choosy(x: Any) -> Any:
            if gpusched.current_chunk().worker.name == "cpu1":
                raise gpusched.WorkerError("<not here>")
            return x + 1

        x = np.arange(90)
        with self.assertWarnsRegex(RuntimeWarning, "cpu1 failed.*not here") as caught:
            pool.map(choosy, x, out=x, policy="static")
        self.assertEqual(caught.filename, __file__)
        self.assert_same(x, np.arange(1, 91))
        self.assertEqual([worker.name for worker in pool.report.failed], ["cpu1"])
        self.assertRegex(str(pool.report), r"(?s)90 in .*cpu1 .*FAILED.*<not here>")
        self.assertIn("&lt;not here&gt;", pool.report._repr_html_())
        with self.assertRaisesRegex(gpusched.WorkerError, "cpu1.*not here"):
            pool.map(choosy, x, out=x, policy="static", failover=False)

    def test_ctrl_c_stops_a_run_and_only_that_run(self) -> None:
        pool = self.open()
        for to_worker in False, True:
            calls = itertools.count()

            def interrupt(rows: range, calls: Any = calls, to_worker: bool = to_worker) -> int:
                if next(calls) == 5:
                    thread = threading.current_thread() if to_worker else threading.main_thread()
                    signal.pthread_kill(thread.ident, signal.SIGINT)
                return len(rows)

            with self.assertRaises(KeyboardInterrupt):
                pool.reduce(interrupt, ENDLESS)
            self.assertGreater(pool.report.chunks, 5)
            self.assertEqual(pool.reduce(len, range(100)), 100)
        with self.assertRaises(KeyboardInterrupt):
            gpusched.primes.count(10**17, progress=lambda _: os.kill(os.getpid(), signal.SIGINT))
        self.assertEqual(gpusched.primes.count(100), 25)

    def test_ctrl_c_leaves_a_slow_chunk_behind_unless_there_is_a_checkpoint(self) -> None:
        released, ended = threading.Event(), []

        def slow(rows: range, seconds: float) -> int:
            if rows.start == 1:
                os.kill(os.getpid(), signal.SIGINT)
                ended.append(released.wait(seconds))
            return 1

        options = {"chunk_size": 1, "name": "slow"}
        with self.assertRaises(KeyboardInterrupt), gpusched.Pool("cpu:1"):
            gpusched.reduce(partial(slow, seconds=1), range(9), checkpoint="slow", **options)
        self.assertEqual((ended, gpusched.last_report().numbers), ([False], 2))
        with self.assertRaises(KeyboardInterrupt), gpusched.Pool("cpu:1"):
            gpusched.reduce(partial(slow, seconds=PATIENCE), range(9), **options)
        self.assertEqual(ended, [False])
        released.set()

    def test_the_exit_ends_a_run_on_another_thread(self) -> None:
        script = """if True:
            import atexit, threading
            atexit.register(lambda: print(pool._runner.thread._active))
            import gpusched
            pool, begun = gpusched.Pool("cpu:2"), threading.Event()
            run = lambda: pool.for_each(lambda _: begun.set(), range(2**62))
            threading.Thread(target=run, daemon=True).start()
            begun.wait()"""
        result = run_python("-c", script)
        self.assertEqual((result.returncode, result.stdout), (0, "None\n"), result.stderr)

    def test_a_cancel_never_reaches_a_later_run(self) -> None:
        pool = self.open()
        pool.cancel()
        with self.assertRaises(gpusched.CancelledError):
            pool.for_each(lambda _: pool.cancel(), ENDLESS)
        runner = pool._runner
        runner.call(pool.cancel)  # as if it came when the library's run had just returned
        self.assertEqual(pool.reduce(len, range(100)), 100)

    def test_threads_share_a_pool_and_run_while_it_works(self) -> None:
        pool = self.open()
        with ThreadPoolExecutor(4) as threads:
            sums = threads.map(lambda n: pool.reduce(sum, range(n)), range(40))
            self.assertEqual(list(sums), [sum(range(n)) for n in range(40)])
            begun = threading.Event()
            count = threads.submit(
                gpusched.primes.count, 10**17, pool=pool, progress=lambda _: begun.set()
            )
            self.assertTrue(begun.wait(PATIENCE))
            pool.cancel()
            self.assertIsInstance(count.exception(), gpusched.CancelledError)

    def test_thread_locals_last_from_chunk_to_chunk(self) -> None:
        pool, local, made = self.open(), threading.local(), []

        def remember(rows: range) -> None:
            if not hasattr(local, "handle"):
                local.handle = made.append(rows)

        pool.for_each(remember, range(90), policy="static", max_chunk=3)
        self.assertEqual(len(made), 3)

    def test_pools_close(self) -> None:
        with gpusched.Pool("cpu:2", trace=Path("trace.json")) as pool:
            self.assertIs(gpusched.current_pool(), pool)
            self.assertEqual(repr(pool), "<gpusched.Pool of cpu0, cpu1>")
            pool.reduce(len, range(10), name='a "name"')
            if (child := os.fork()) == 0:
                try:
                    pool.reduce(len, range(10))
                finally:
                    os._exit(7 if "fork" in str(sys.exc_info()[1]) else 1)
            self.assertEqual(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), 7)
        self.assertIn('a \\"name\\"', json.dumps(json.loads(Path("trace.json").read_text())))
        with self.assertRaisesRegex(ValueError, "closed"):
            pool.reduce(len, range(10))
        pool.close()
        self.assertIn("using the CPU", gpusched.current_pool().notice)

    def test_checkpoints_resume(self) -> None:
        pool, x = self.open(), np.arange(200)

        def until(stop: int, function: Any) -> Any:
            return lambda x: function(x) if x[0] < stop else 1 // 0

        for call, function, expected in [
            (pool.map, lambda x: (x * x, x / 2), (x * x, x / 2)),
            (
                pool.reduce,
                lambda x: (x.sum(), np.bincount(x % 2, minlength=2)),
                (19900, [100, 100]),
            ),
        ]:
            options = {"checkpoint": Path(call.__name__), "name": "a", "chunk_size": 10}
            with self.assertRaises(ZeroDivisionError):
                call(until(100, function), x, **options)
            np.testing.assert_equal(call(function, x, **options), expected)
            self.assertEqual((pool.report.resumed, pool.report.numbers), (100, 100))
            for other, change in (x, {"name": "b"}), (x.astype("u4"), {}):
                with self.assertRaises(gpusched.CheckpointError):
                    call(function, other, **{**options, **change})
        with self.assertRaisesRegex(ValueError, "needs a name"):
            pool.reduce(np.sum, x, checkpoint="c")
        with self.assertRaisesRegex(ValueError, "inout"):
            pool.reduce(np.sum, gpusched.inout(x), checkpoint="c", name="c")

    def test_stored_checkpoints_still_resume(self) -> None:
        """They were saved after half of the rows."""
        pool, x = self.open(), np.arange(20)
        for call, function, expected in [
            (pool.map, lambda x: (x * x, x / 2), (x * x, x / 2)),
            (pool.reduce, lambda x: (x.sum(), np.bincount(x % 2, minlength=2)), (190, [10, 10])),
        ]:
            path = shutil.copy(SOURCE / f"tests/data/python-{call.__name__}-v1.checkpoint", ".")
            np.testing.assert_equal(call(function, x, checkpoint=path, name="a"), expected)
            self.assertEqual(pool.report.resumed, 10)

    def test_progress_comes_on_the_callers_thread(self) -> None:
        pool, seen = self.open(), []

        def wait(rows: range) -> int:
            while rows.start == 50 and not seen:
                time.sleep(0.01)
            return 0

        def note(progress: Any) -> None:
            seen.append((threading.current_thread(), progress.total, progress.fraction))

        pool.reduce(wait, range(100), chunk_size=10, progress=note)
        self.assertEqual({item[:2] for item in seen}, {(threading.main_thread(), 100)})
        self.assertLess(seen[0][2], 1)
        self.assertEqual(seen[-1][2], 1)


class Primes(PackageTest):
    def test_primes_tuplets_gaps_and_the_nth(self) -> None:
        self.open()
        primes, sieve = gpusched.primes, np.arange(10**5) > 1
        for n in range(2, 317):
            sieve[n * n :: n] = False
        every = np.flatnonzero(sieve).astype(np.uint64)
        pairs = np.stack([every[:-1], np.diff(every)], 1)
        twins = np.stack([every[:-1], every[1:]], 1)[pairs[:, 1] == 2]
        self.assertEqual(primes.count(0, 1e8), known(1e8).primes)
        self.assertIn("primes", str(gpusched.last_report()))
        self.assert_same(primes.array(10**5), every)
        self.assert_same(primes.array(24, 28), every[:0])
        self.assert_same(primes.tuplets(10**5), twins)
        self.assert_same(primes.tuplets(10**5, checkpoint="twins"), twins)
        self.assert_same(primes.tuplets(10**5, checkpoint="twins"), twins)
        self.assertEqual(gpusched.last_report().numbers, 0)
        self.assertEqual(
            primes.tuplets(5, 19, tuplet=4).tolist(), [[5, 7, 11, 13], [11, 13, 17, 19]]
        )
        self.assertEqual(primes.tuplets(10, tuplet=6).shape, (0, 6))
        self.assertEqual(primes.count(10**5, tuplet=2), len(twins))
        self.assert_same(primes.gaps(10**5, min_gap=40), pairs[pairs[:, 1] >= 40])
        self.assertEqual((primes.nth(1), primes.nth(9000, after=2)), (2, every[9000]))
        for call, text in [
            (lambda: primes.count(-1, 5), "start must be from 0"),
            (lambda: primes.count(2**64), "stop must be from 0"),
            (lambda: primes.count(1e18 + 1), "may be rounded"),
            (lambda: primes.count(10, tuplet=2**32 + 2), "1 to 6 primes"),
            (lambda: primes.count(10, 5), "10"),
            (lambda: primes.nth(0), "1 or more"),
            (lambda: primes.array(10, checkpoint="list"), "checkpoint"),
        ]:
            with self.subTest(text), self.assertRaisesRegex(ValueError, text):
                call()
