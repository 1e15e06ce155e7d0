"""Domains, fields and steps against NumPy, on CPU workers and on the simulated driver."""

import gc
import os
import signal
from typing import Any

from cli.command import needs_simulator
from python.support import Lazy, PackageTest, gpusched, np

toy = Lazy("python.toy")
PRIME = 1009


def mix(u: Any, weights: Any) -> Any:
    return (weights[0] * u[:-2] + weights[1] * u[1:-1] + weights[2] * u[2:]) % PRIME


def on_core(u: Any, weights: Any, v: Any) -> Any:
    v[...] = mix(u, weights)
    return v.sum(0), v.max()


def on_card(u: Any, weights: Any, v: Any) -> Any:
    v.assign(mix, u, weights)
    return v.apply(lambda v: v.sum(0)), v.apply(lambda v: v.max().astype("i2"))


def expected(start: Any, iterations: int) -> Any:
    for index in range(iterations):
        start = mix(np.concatenate([start[-1:], start, start[:1]]), [1, index, 3])
    return start


class Solver:
    """A periodic stencil, whose weights change from one iteration to the next."""

    def __init__(self, **options: Any) -> None:
        self.start = np.arange(120).reshape(60, 2) ** 2 % PRIME
        self.rows = gpusched.Domain(60, **options)
        self.u = self.rows.field(self.start, halo=1, periodic=True)
        self.v = self.rows.zeros((60, 2), int, halo=1, periodic=True)
        self.summary = self.rows.reduction(([0, 0], -1), combine=(np.add, max))
        self.count = np.zeros((), int)

    def iteration(self, index: int) -> None:
        arguments = self.u, gpusched.whole([1, index, 3]), gpusched.out(self.v)
        self.rows.step(on_card, *arguments, cpu=on_core, into=self.summary)
        self.u.swap(self.v)
        self.count += 1


class Resident(PackageTest):
    def assert_solved(self, solver: Solver, iterations: int) -> None:
        answer, before = (expected(solver.start, n) for n in (iterations, iterations - 1))
        self.assert_same(solver.u.download(), answer)
        np.testing.assert_equal(solver.summary.latest(), (answer.sum(0), answer.max()))
        np.testing.assert_equal(solver.summary.previous(), (before.sum(0), before.max()))
        self.assertEqual(solver.count, iterations)

    def test_steps_inside_and_outside_a_loop(self) -> None:
        self.open()
        solver = Solver(policy="static")
        np.testing.assert_equal(solver.summary.latest(), ([0, 0], -1))
        solver.rows.iterate(lambda index: solver.iteration(index) or index == 4, 100)
        self.assertEqual(gpusched.last_report().numbers, 5 * 60)
        solver.rows.set_weights([1, 0, 2])
        self.assertEqual([len(slab) for slab in solver.rows.slabs], [20, 0, 40])
        with gpusched.Domain(1) as other:  # its iterations may use other domains, and run jobs
            other.iterate(lambda _: solver.iteration(gpusched.reduce(len, range(5))), 1)
        solver.rows.iterate(solver.iteration, 0)
        self.assert_solved(solver, 6)

    def test_whole_fields_and_fields_without_their_halo(self) -> None:
        self.open()
        x = np.arange(30.0)

        def add_reversed(everything: Any, own: Any, total: Any) -> float:
            total += own + everything[::-1][gpusched.current_chunk().rows]
            return len(own)

        with gpusched.Domain(30) as rows:
            a, b, count = rows.field(x, whole=True), rows.field(x * x, halo=2), rows.reduction()
            c = rows.field(np.ones(30))
            rows.step(add_reversed, gpusched.whole(a), b.no_halo, gpusched.inout(c), into=count)
            self.assert_same(c.download(), 1 + x * x + x[::-1])
            self.assertEqual(count.latest(), 30)

    def test_ctrl_c_and_a_checkpoint(self) -> None:
        self.open()
        options = {"checkpoint": "saved", "name": "stencil"}
        first, second, seen = Solver(), Solver(), []

        def interrupt(progress: Any) -> None:
            seen.append(progress)
            os.kill(os.getpid(), signal.SIGINT)

        with self.assertRaises(KeyboardInterrupt):
            first.rows.iterate(first.iteration, state=first.count, progress=interrupt, **options)
        limit = int(first.count) + 3
        second.rows.iterate(second.iteration, limit, state=second.count, **options)
        self.assertEqual(gpusched.last_report().resumed, first.count)
        self.assert_solved(second, limit)

    def test_part_of_a_field(self) -> None:
        self.open()
        with gpusched.Domain(6) as rows:
            u = rows.zeros((6, 2), int)
            u.upload([[1, 2], [3, 4]], first=3)
            self.assertEqual(u.download(range(2, 6)).tolist(), [[0, 0], [1, 2], [3, 4], [0, 0]])
            self.assertEqual((rows.part, u.download(range(2, 2)).shape), (range(6), (0, 2)))
            for call, text in [
                (lambda: u.upload([[1, 2], [3, 4]], first=5), "no row 6"),
                (lambda: u.upload([[1, 2]]), "has shape"),
                (lambda: u.upload([1, 2], first=0), "has shape"),
                (lambda: u.download(range(7)), "no row 6"),
                (lambda: u.download(range(-1, 2)), "first row"),
                (lambda: u.download(range(0, 6, 2)), "follow each other"),
            ]:
                with self.subTest(text), self.assertRaisesRegex(ValueError, text):
                    call()

    def test_mistakes_leave_the_domain_usable(self) -> None:
        pool, g = self.open(), gpusched
        solver = Solver(failover=True)
        rows, u, other = solver.rows, solver.u, g.Domain(60).zeros(60)
        norm, bad = rows.reduction(), rows.reduction(0, combine=lambda a, b: 1 // 0)
        for call, error, text in [
            (lambda: rows.step(lambda u: 1 // 0, u), ZeroDivisionError, ""),
            (lambda: rows.iterate(lambda _: rows.step(lambda: 1 // 0)), ZeroDivisionError, ""),
            (lambda: (rows.step(len, u, into=bad), bad.latest()), ZeroDivisionError, ""),
            (lambda: rows.step(lambda u: u.fill(0), u), ValueError, "read-only"),
            (lambda: rows.step(len, u), TypeError, "no into="),
            (lambda: rows.step(lambda u: u[0], u, into=norm), ValueError, r"shape \(\), not"),
            (lambda: rows.step(max, u, g.out(u)), ValueError, "second field"),
            (lambda: rows.step(len, solver.start), TypeError, "fields and whole"),
            (lambda: rows.step(len, other), ValueError, "another domain's"),
            (lambda: rows.iterate(lambda _: rows.step(u.download)), g.Error, "cannot use the pool"),
            (lambda: rows.iterate(lambda _: rows.close()), g.Error, "its own iteration"),
            (lambda: rows.iterate(lambda _: pool.close()), g.Error, "inside an iteration"),
            (lambda: rows.zeros(59), ValueError, "lacks rows"),
            (lambda: u.upload(np.zeros(60)), ValueError, "has shape"),
            (lambda: u.swap(other), ValueError, "differ"),
            (lambda: g.map(len, u), TypeError, "Python objects"),
            (lambda: (other.close(), other.download()), ValueError, "field is closed"),
        ]:
            with self.subTest(text), self.assertRaisesRegex(error, text):
                call()
        rows.iterate(solver.iteration, 3)
        self.assert_solved(solver, 3)
        pool.close()
        rows.close()
        with self.assertRaisesRegex(ValueError, "closed"):
            u.download()

    @needs_simulator
    def test_on_cards_of_which_one_is_lost(self) -> None:
        pool = self.open("0@32,0@16,1,cpu:1", "speed=1;fault=lost,after=12")
        solver = Solver(library=toy.from_interface, policy="static", failover=True)
        with self.assertWarnsRegex(RuntimeWarning, "gpu1 failed"):
            solver.rows.iterate(solver.iteration, 6, state=solver.count)
        self.assertEqual([worker.name for worker in pool.report.failed], ["gpu1"])
        self.assert_solved(solver, 6)

    @needs_simulator
    def test_a_dropped_domain_is_freed(self) -> None:
        pool = self.open("0", "memory=8M")
        for _ in range(4):
            gpusched.Domain(5 << 20, library=id).zeros(5 << 20, "u1")
            gc.collect()
        self.assertEqual(pool.reduce(len, range(3), library=id), 3)

    def test_the_jacobi_example(self) -> None:
        self.assert_example("jacobi.py")
