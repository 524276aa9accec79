"""Evolves a priority function in any compiler that links libfinch, as the Finch manual has it."""
