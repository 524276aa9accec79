"""Tries other settings of the model `auto` in seconds, by replay on recorded evaluations.

    python experiments/replay_auto.py --target c6713 KINSHIP=2 "NOVELTY=0.02 NEIGHBOURS=24"

Each program is held out in turn, and the model picks among the recipes recorded for it. Those that
the headline is measured on are left out. The recipes were found on the program itself, so the
figures flatter the model, and serve only to compare settings.
"""

import argparse
import math
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from unittest import mock

import numpy as np
from record_training_data import MEASURED

from focus import learning
from focus.models.auto import belief, surrogate
from focus.models.encoding import Encoding
from focus.options import Options
from focus.progress import QUIET
from focus.store.archive import SHIPPED, read_archives
from focus.store.records import History
from focus.tuner import Tuner

BUDGETS = (1, 2, 3, 5, 10)
MODULES = (learning, belief, surrogate)


def curve(tuner: Tuner, held_out: History, histories: list[History]) -> Iterator[float]:
    """The best gain after each evaluation."""
    facts = (held_out.subject, histories, tuner.objective, tuner.space)
    lesson = learning.learn(*facts, held_out=True, neighbours=learning.NEIGHBOURS)
    recorded = {(): 0.0, **dict(learning.gains(held_out, tuner.objective))}
    encoding = Encoding(tuner.space.steps, tuner.toolchain.steps)
    prior = belief.Prior(lesson.records, encoding)
    points, gains, tried = prior.at(encoding.rows([*recorded])), np.array([*recorded.values()]), [0]
    for _ in range(max(BUDGETS)):
        hopes = belief.Belief(prior, points[np.array(tried)], gains[tried], 0).improvement(points)
        hopes[tried] = -np.inf
        tried.append(int(hopes.argmax()))
        yield gains[tried].max()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("settings", nargs="*", metavar="'NAME=NUMBER ...'")
    parser.add_argument("--target", default="au1500")
    parser.add_argument("--training-data", type=Path, default=SHIPPED)
    given = parser.parse_args()
    tuner = Tuner(Options(target=given.target), QUIET)
    histories = [
        History(history.subject, history.evaluations().copy)
        for history in read_archives(given.training_data, tuner.toolchain.name)
        if (history.subject.target, history.subject.goal) == (given.target, "speed")
    ]
    print("Settings", *BUDGETS, sep="\t")
    for setting in ["", *given.settings]:
        for name, _, value in (word.partition("=") for word in setting.split()):
            (home,) = (module for module in MODULES if name in vars(module))
            mock.patch.object(home, name, float(value)).start()
        curves = [
            [*curve(tuner, history, histories)]
            for history in histories
            if history.subject.program not in MEASURED
        ]
        mock.patch.stopall()
        means = (math.exp(fmean(each[budget - 1] for each in curves)) for budget in BUDGETS)
        print(setting or "As they are", *(f"{mean:.3f}" for mean in means), sep="\t", flush=True)


if __name__ == "__main__":
    main()
