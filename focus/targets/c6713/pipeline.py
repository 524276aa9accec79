"""The cycle loop: issue an execute packet, land what is due, and follow a branch that has."""

import numpy as np
from numpy.typing import NDArray

from focus.targets.c6713.decoder import UNITS, decode, template_index
from focus.targets.c6713.execution import Bus, at, execute, finish_stores, land, read_late
from focus.targets.c6713.hierarchy import Caches, fetch
from focus.targets.c6713.opcodes import Operation
from focus.targets.c6713.registers import RETURN_ADDRESS, STACK_POINTER, TARGET, WORD, Registers
from focus.targets.c6713.state import Stop
from focus.targets.simulation.counting import (
    CYCLES,
    DCACHE_MISSES,
    ENERGY,
    ICACHE_MISSES,
    INSTRUCTIONS,
    cross,
)
from focus.targets.simulation.jit import Record, count_ones, inlined, kernel, wide
from focus.targets.simulation.memory import PAGE_BITS, READ

DECODED = 1 << 14
"""How many decoded instructions are kept."""
_FETCH_PACKET = 32
_UNIT_COUNT = len(UNITS)

type Records = NDArray[np.void]


@kernel
def run(
    cores: Records,
    registers: Registers,
    templates: Records,
    decoded: Records,
    bus: Bus,
    caches: Caches,
    tallies: Records,
    functions: Records,
    owners: NDArray[np.int64],
    until: int,
) -> int:
    """Run until the cycles reach `until`, or until a `Stop`, which is returned."""
    core: Record = cores[0]
    tally: Record = tallies[0]
    pc, step, nops = core.pc, core.step, core.nops
    fetched = -1
    stop = Stop.NONE
    while stop == Stop.NONE and step + core.stalls < until:
        if nops:
            nops -= 1
        else:
            if pc & -_FETCH_PACKET != fetched:
                fetched = pc & -_FETCH_PACKET
                if not bus.rights[at(pc >> PAGE_BITS)] & READ:
                    core.bad_address, stop = pc, Stop.BAD_FETCH
                    break
                fetch(core, caches, pc)
            pc, nops, stop = _issue(core, registers, templates, decoded, bus, caches, pc, step)
            if core.store_count:
                finish_stores(core, bus)
        if core.reading:
            for unit in range(_UNIT_COUNT):
                if core.reading >> unit & 1 and read_late(core, registers, unit, step) != Stop.NONE:
                    stop = Stop.CHANGED_OPERAND
        land(core, registers, step)
        step += 1
        if registers[TARGET]:
            pc, nops = registers[TARGET] & WORD & ~3, 0
            registers[TARGET] = 0
            function = _owner(core, owners, pc)
            if function != tally.function and function >= 0:
                _update_totals(core, tally, step)
                caller = _owner(core, owners, registers[RETURN_ADDRESS] - 4)
                cross(tally, functions, function, pc, registers[STACK_POINTER] & WORD, caller)
    core.pc, core.step, core.nops = pc, step, nops
    _update_totals(core, tally, step)
    return stop.value


@inlined
def _issue(
    core: Record,
    registers: Registers,
    templates: Records,
    decoded: Records,
    bus: Bus,
    caches: Caches,
    pc: int,
    step: int,
) -> tuple[int, int, Stop]:
    """Issue one execute packet. Gives the next one's address, and the cycles to wait for it."""
    start, nops = pc, 0
    while True:
        word = wide(bus.words[at(pc >> 2)])
        # Checking the word itself keeps code that the program writes, such as trampolines, right.
        slot, tag = at(pc >> 2 & DECODED - 1), pc << 32 | word
        instruction: Record = decoded[slot]
        if instruction.tag != tag:
            decoded[slot] = templates[template_index(word)]
            instruction.tag = tag
            decode(instruction, word, pc)
        core.energy += count_ones(word ^ core.last_word)
        core.culprit, core.last_word = pc, word
        if instruction.operation == Operation.NOP:
            nops = max(nops, instruction.second_constant)
        else:
            core.instructions += 1
            if (registers[instruction.predicate] == 0) == instruction.if_zero:
                stop = execute(core, registers, instruction, step, bus, caches)
                if stop != Stop.NONE:
                    return pc, 0, stop
        pc = pc + 4 & WORD
        if not word & 1:
            break
        if pc % _FETCH_PACKET == 0:
            return pc, 0, Stop.SPLIT_PACKET
    if start == core.breakpoints[0] or start == core.breakpoints[1]:
        core.culprit = start
        return pc, nops, Stop.BREAKPOINT
    return pc, nops, Stop.NONE


@inlined
def _owner(core: Record, owners: NDArray[np.int64], address: int) -> int:
    index = address - core.code_start >> 2
    return owners[at(index)] if 0 <= index < len(owners) else -1


@inlined
def _update_totals(core: Record, tally: Record, step: int) -> None:
    tally.totals[CYCLES] = step + core.stalls
    tally.totals[INSTRUCTIONS] = core.instructions
    tally.totals[ICACHE_MISSES] = core.l1p_misses
    tally.totals[DCACHE_MISSES] = core.l1d_misses
    tally.totals[ENERGY] = core.energy
