"""The register file: A0-A15, B0-B15, the control registers by their numbers, and a few of ours."""

import numpy as np
from numpy.typing import NDArray

from focus.targets.simulation.jit import inlined, wide

type Registers = NDArray[np.int32]

WORD = 0xFFFFFFFF
A, B, CONTROL = 0, 16, 32
RETURN_ADDRESS, STACK_POINTER = B + 3, B + 15
AMR, CSR, IFR, ICR, IER, ISTP, IRP, NRP = range(CONTROL, CONTROL + 8)
ISR = IFR
"""One number reads the interrupt flags and sets them."""
PCE1, FADCR, FAUCR, FMCR = (CONTROL + number for number in (16, 18, 19, 20))

ZERO = 64
"""Stands for the register of an operand that is only a constant, as does the one after it."""
SATURATED = 66
"""CSR's SAT bit, which instructions set by themselves."""
TARGET = 67
"""A branch is a write to this, with five delay slots. Its lowest bit says that it has landed."""
COUNT = 68

_SAT_BIT = 9
_CSR_AT_RESET = 0x0203_0100  # A C67x of the C671x's revision, little-endian.
_CSR_WRITABLE = 0x0000_FCFF
_MASKABLE_INTERRUPTS = 0xFFF0


def at_reset() -> Registers:
    registers = np.zeros(COUNT, np.int32)
    registers[CSR], registers[IER] = _CSR_AT_RESET, 1
    return registers


@inlined
def read_control(registers: Registers, number: int, address: int) -> int:
    if number == PCE1:
        return address & ~31
    if number == CSR:
        return wide(registers[CSR] | registers[SATURATED] << _SAT_BIT)
    return wide(registers[number])


@inlined
def control_write(registers: Registers, number: int, value: int) -> tuple[int, int, int]:
    """What writing `value` comes to: a register, its new value, and the delay slots."""
    if number == ISR:
        return IFR, registers[IFR] | value & _MASKABLE_INTERRUPTS, 1
    if number == ICR:
        return IFR, registers[IFR] & ~(value & _MASKABLE_INTERRUPTS), 1
    if number == CSR:
        registers[SATURATED] &= value >> _SAT_BIT
        value = _CSR_AT_RESET | value & _CSR_WRITABLE
    elif number == AMR:
        value &= 0x03FF_FFFF
    elif number == IER:
        value = value & (_MASKABLE_INTERRUPTS | 2) | registers[IER] & 3
    elif number == ISTP:
        value &= ~0x3FF
    elif number >= FADCR:
        value &= 0x07FF_07FF
    return number, value, 0


@inlined
def displaced(registers: Registers, base: int, offset: int) -> int:
    """A base register plus an offset. A4-A7 and B4-B7 wrap within a block if AMR says so."""
    start: int = registers[base]
    modes = registers[AMR]
    if modes != 0 and base & 12 == 4:
        mode = modes >> 2 * (base & 3) + (8 if base >= B else 0) & 3
        if mode == 1 or mode == 2:
            within: int = (2 << (modes >> 11 + 5 * mode & 31)) - 1
            return start & ~within | start + offset & within
    return start + offset
