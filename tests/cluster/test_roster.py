"""Placing calls, on a simulated cluster with more workers than a test could start."""

import heapq
from itertools import count
from random import Random

from focus.cluster.roster import Line, Roster


def simulate(workers, threads, programs, generations=17, population=12):
    """A genetic search of each program. Gives the share of the time that went on evaluations."""
    roster, rng, order = Roster(), Random(0), count()
    roster.threads = {str(number): threads for number in range(workers)}
    free_at = {worker: [0.0] * threads for worker in roster.threads}
    left, ready_at, endings, now, useful = {}, {}, [], 0.0, 0.0
    while programs:
        if roster.wants_more:
            programs -= 1
            roster.lines.append(line := Line())
            left[line] = generations
        for line in [each for each in roster.lines if not each.running and not each.waiting]:
            left[line] -= 1
            if left[line] < 0:
                roster.lines.remove(line)
            else:
                line.waiting.extend([line] * population)
        for line, worker in roster.assign():
            begins = max(now, heapq.heappop(free_at[worker]))
            # Opening a program costs one evaluation, and the worker's other threads wait for it.
            begins = max(begins, ready_at.setdefault((line, worker), begins + 1))
            ends = begins + (cost := rng.lognormvariate(-0.125, 0.5))
            heapq.heappush(free_at[worker], ends)
            heapq.heappush(endings, (ends, next(order), line, worker, cost))
        if not roster.wants_more:
            now, _, line, worker, cost = heapq.heappop(endings)
            useful += cost
            roster.finish(line, worker)
    return useful / (now * workers * threads)


def test_overlapping_programs_keep_many_workers_at_useful_work():
    assert simulate(workers=16, threads=4, programs=60) > 0.8


def test_a_limit_and_an_unfit_worker_are_respected():
    roster, line = Roster(most=3), Line(unfit={"old": Exception("another compiler")})
    roster.threads = {"old": 8, "new": 8}
    roster.lines.append(line)
    line.waiting.extend("abcde")
    assert [*roster.assign()] == [("a", "new"), ("b", "new"), ("c", "new")]
    roster.finish(line, "new")
    assert [*roster.assign()] == [("d", "new")]
    assert not roster.is_hopeless(line)
    roster.threads = {"old": 8}
    assert roster.is_hopeless(line)


def test_an_idle_worker_takes_the_reserve_rather_than_anothers_program():
    roster, known, reserve = Roster(), Line(familiar={"busy"}), Line()
    roster.threads = {"busy": 1}
    roster.lines.append(known)
    known.waiting.extend("abc")
    assert (len([*roster.assign()]), roster.wants_more) == (2, True)
    roster.lines.append(reserve)
    reserve.waiting.extend("xyz")
    assert ([*roster.assign()], roster.wants_more) == ([], False)
    roster.threads = {"busy": 1, "idle": 1}
    assert [*roster.assign()] == [("x", "idle"), ("y", "idle")]
    assert roster.wants_more
    known.waiting.extend(range(1000))
    assert not roster.wants_more
