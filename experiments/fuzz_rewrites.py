"""Rewrites thousands of random nests, and compares each with its original under the sanitizers."""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.rewrites.fuzzing import run_arithmetic, run_batch

BATCH = 50


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nests", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=1000)
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the C files")
    parser.add_argument("--arithmetic", action="store_true", help="integer functions, not nests")
    options = parser.parse_args()
    run = run_arithmetic if options.arithmetic else run_batch
    nests, rewritten, failures, applied = 0, 0, 0, Counter[str]()
    while nests < options.nests:
        with tempfile.TemporaryDirectory() as scratch:
            batch = run(options.seed + nests // BATCH, BATCH, options.keep or Path(scratch))
        nests, rewritten = nests + batch.nests, rewritten + batch.rewritten
        applied += batch.applied
        if batch.failure:
            failures += 1
            print(batch.failure, flush=True)
    print(f"{nests} nests, {rewritten} rewritten, {failures} files of {BATCH} with a difference")
    for name, count in applied.most_common():
        print(f"{name:12} {count:6}")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
