"""Times Aestimo's metrics, cuts and choice of inputs on large made-up logs.

python experiments/aestimo_scale.py [--inputs 200] [--decisions 100000] [--kinds 8]

The logs are read from a CSV file, as `focus aestimo --log` reads them, in a process of their own.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

import numpy as np

from focus import process

MEASURE = """
import json, resource, sys, time
from pathlib import Path
from focus.aestimo.logs import read_logs
from focus.aestimo.result import Comparison, Study
from focus.aestimo.vectors import Vectors

started = time.process_time()
vectors = Vectors.joined([read_logs(Path(sys.argv[1]))])
read = time.process_time()
found = Study(vectors.labels, Comparison.of(vectors)).as_json()
print(json.dumps({
    "CPU seconds to import": round(started, 2),
    "CPU seconds to read": round(read - started, 2),
    "CPU seconds for the metrics, cuts and choice": round(time.process_time() - read, 2),
    "peak MB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
    "cuts": len(found["cuts"]),
    "representatives": len(found["representatives"]),
}))
"""


def write_logs(file: Path, inputs: int, decisions: int, kinds: int) -> None:
    """A tenth of the decisions are quantities. Each input departs from its kind in 2% of all."""
    rng = np.random.default_rng(0)
    with file.open("w") as table:
        print("decision", *(f"input {number}" for number in range(inputs)), sep=",", file=table)
        for number in range(decisions):
            limit = 9 if number % 10 == 0 else 2
            usual = rng.integers(limit, size=kinds)[np.arange(inputs) % kinds]
            row = np.where(rng.random(inputs) < 0.02, rng.integers(limit, size=inputs), usual)
            table.write(f"inline main.f{number},{','.join(map(str, row.tolist()))}\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--inputs", type=int, default=200)
    parser.add_argument("--decisions", type=int, default=100_000)
    parser.add_argument("--kinds", type=int, default=8)
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        write_logs(file := Path(folder, "logs.csv"), asked.inputs, asked.decisions, asked.kinds)
        done = process.run([sys.executable, "-c", MEASURE, file]).check()
    for name, figure in json.loads(done.stdout).items():
        print(f"{name}: {figure}")


if __name__ == "__main__":
    main()
