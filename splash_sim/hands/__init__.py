"""Models of a hand's errors."""
