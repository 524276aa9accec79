"""A set-associative, write-back cache that replaces the least recently used line.

It holds no data. It is an array with a row for each set, most recent line first; an entry is twice
a line's number, plus one if the line is dirty.
"""

import numpy as np
from numpy.typing import NDArray

from focus.targets.simulation.jit import inlined

type Cache = NDArray[np.int64]

HIT, MISS, MISS_AND_WRITE_BACK = range(3)
_EMPTY = -2


def empty_cache(size: int, ways: int, line_size: int) -> Cache:
    """The number of sets must come to a power of two."""
    return np.full((size // line_size // ways, ways), _EMPTY, np.int64)


@inlined
def access(cache: Cache, line: int, write: bool, allocate: bool) -> int:
    """Use the line with this number. On a miss it is brought in only if `allocate`."""
    sets, ways = cache.shape
    row = np.uint64(line & (sets - 1))
    way = 0
    while way < ways - 1 and cache[row, np.uint64(way)] >> 1 != line:
        way += 1
    entry = cache[row, np.uint64(way)]
    result = HIT
    if entry >> 1 != line:
        if not allocate:
            return MISS
        result = MISS_AND_WRITE_BACK if entry & 1 else MISS
        entry = line << 1
    while way > 0:
        cache[row, np.uint64(way)] = cache[row, np.uint64(way - 1)]
        way -= 1
    cache[row, 0] = entry | write
    return result
