"""Bodies, towers and placements, and who supports whom."""
