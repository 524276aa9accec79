"""A whole space as a DAG: how it is found, what it shows, and how searches replay it."""
