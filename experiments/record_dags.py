"""Enumerates the spaces that the replay experiments read. It can be stopped and resumed.

python experiments/record_dags.py au1500 --length 5
python experiments/record_dags.py fusion
"""

import argparse
import os
from pathlib import Path

from focus.enumeration.dag import SHIPPED, SUFFIX
from focus.enumeration.exploring import enumerate_space
from focus.folders import cache_folder

HERE = Path(__file__).parent
FUSION_STEPS = (
    *("c-fuse", "c-pad"),
    *(f"c-tile-{size}" for size in (3, 4, 5, 6, 8, 10, 12, 16, 20, 24, 32, 40, 48, 64)),
    *(f"c-unroll-{factor}" for factor in (2, 3, 4, 5, 6, 8)),
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spaces", choices=("au1500", "c6713", "fusion"))
    parser.add_argument("programs", nargs="*", help="Their names, if not all.")
    parser.add_argument("--length", type=int, default=4)
    parser.add_argument("--store", default=cache_folder() / "record-dags.sqlite")
    given = parser.parse_intermixed_args()
    sources, folder = HERE.parent / "corpus" / "dsp", SHIPPED / given.spaces
    options = {"target": given.spaces, "length": given.length, "store": given.store}
    if given.spaces == "fusion":
        sources = folder = HERE / "fusion"
        options |= {"target": "c6713", "steps": FUSION_STEPS}
    folder.mkdir(parents=True, exist_ok=True)
    for name in given.programs or sorted(path.stem for path in sources.glob("*.c")):
        before = sum(os.times()[:4])
        found = enumerate_space(sources / f"{name}.c", out=folder / f"{name}{SUFFIX}", **options)
        print(
            f"{name}: {found.landscape.nodes} nodes, {found.landscape.speedup:.3f}x, "
            f"{found.builds} builds, {found.runs} runs, {sum(os.times()[:4]) - before:.0f} CPU s",
            flush=True,
        )


if __name__ == "__main__":
    main()
