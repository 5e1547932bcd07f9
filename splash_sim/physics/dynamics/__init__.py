"""Motion: the engines, the run and its short cuts."""
