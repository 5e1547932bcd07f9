"""Errors, file reading and intervals. Both games use them, so they live in the lowest layer."""
