"""A study as written, and the cells that it stands for."""
