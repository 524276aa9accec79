"""What a rewrite is given beside its loop."""

from dataclasses import dataclass

from focus.rewrites.overlap import Overlap


@dataclass(frozen=True)
class Processor:
    may_fuse: bool
    """Whether the compiler may fuse a floating-point product with the sum that it is part of."""
    is_host: bool
    """Whether it is the host's, which has the caches for a rewrite that trades much room."""


@dataclass(frozen=True)
class Context:
    amount: int
    """The step's factor, size or depth."""
    overlap: Overlap
    is_named: bool
    """Whether the step names this very loop, and so overrules any judgement of what pays."""
    processor: Processor
