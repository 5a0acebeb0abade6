"""Finding and loading the program's code."""
