"""Searching for a design that meets a designer's targets, and confirming it on fresh seeds."""
