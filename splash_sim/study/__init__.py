"""Studies: their files, their games, the runner and the store."""
