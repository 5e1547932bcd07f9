"""Each game as the runner sees it."""
