"""Priority functions as typed expressions, and their evolution. Nothing here knows of compilers."""
