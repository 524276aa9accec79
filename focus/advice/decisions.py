"""The decisions that a stock LLVM hands to an outside process, and their features.

The features have LLVM's own names, from InlineModelFeatureMaps.h, MLRegAllocPriorityAdvisor.cpp and
MLRegAllocEvictAdvisor.cpp. Those that hardly ever vary in C are left out.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from focus.priority.expression import Kind, Signature

OLDEST_LLVM = 22
"""LLVM 19 sends its own inlining decision in the place of another feature."""
MOST_GROWTH = 8
"""LLVM stops asking, and inlining, once a module has grown this many times over."""
ASKER = "is_asker"
"""A feature that focus adds: whether the candidate is the live range that wants a register."""


@dataclass(frozen=True)
class Decision:
    prefix: str
    """Of its steps' names."""
    summary: str
    result: Kind
    reals: tuple[str, ...]
    booleans: tuple[str, ...]
    options: tuple[str, ...]
    """They make LLVM ask over the channel `{}`."""
    link_options: tuple[str, ...] = ()

    @property
    def signature(self) -> Signature:
        return Signature(len(self.reals), len(self.booleans), self.result)


INLINE = Decision(
    prefix="inline-if",
    summary="Inline a call if {}",
    result=Kind.BOOLEAN,
    reals=(
        "cost_estimate",
        "unsimplified_common_instructions",
        "simplified_instructions",
        "callsite_cost",
        "call_penalty",
        "lowered_call_arg_setup",
        "switch_penalty",
        "jump_table_penalty",
        "sroa_savings",
        "sroa_losses",
        "dead_blocks",
        "num_loops",
        "constant_args",
        "constant_offset_ptr_args",
        "callee_basic_block_count",
        "callee_conditionally_executed_blocks",
        "callee_users",
        "caller_basic_block_count",
        "caller_conditionally_executed_blocks",
        "caller_users",
        "callsite_height",
        "node_count",
        "edge_count",
    ),
    booleans=("inlining_default", "last_call_to_static_bonus", "is_multiple_blocks"),
    options=(
        "-enable-ml-inliner=release",
        "-inliner-interactive-include-default",
        "-inliner-interactive-channel-base={}",
        f"-ml-advisor-size-increase-threshold={MOST_GROWTH}",
    ),
    # The linker's usual inliner takes no advice, and would overrule every "no" given to clang.
    link_options=("-enable-module-inliner",),
)

PRIORITY = Decision(
    prefix="allocate-by",
    summary="Give registers first to the live ranges with the greatest {}",
    result=Kind.REAL,
    reals=("li_size", "stage", "weight"),
    booleans=(),
    options=(
        "-regalloc-enable-priority-advisor=release",
        "-regalloc-priority-interactive-channel-base={}",
    ),
)

EVICT = Decision(
    prefix="evict-by",
    summary="Evict the live range with the least {}",
    result=Kind.REAL,
    reals=(
        "use_def_density",
        "liverange_size",
        "nr_defs_and_uses",
        "nr_broken_hints",
        "nr_rematerializable",
        "nr_urgent",
        "weighed_reads_by_max",
        "weighed_writes_by_max",
        "weighed_read_writes_by_max",
        "weighed_indvars_by_max",
        "hint_weights_by_max",
        "start_bb_freq_by_max",
        "end_bb_freq_by_max",
        "hottest_bb_freq_by_max",
        "min_stage",
        "max_stage",
        "progress",
    ),
    booleans=("is_free", "is_hint", "is_local", ASKER),
    options=("-regalloc-enable-advisor=release", "-regalloc-evict-interactive-channel-base={}"),
)

DECISIONS: Mapping[str, Decision] = {each.prefix: each for each in (INLINE, PRIORITY, EVICT)}
