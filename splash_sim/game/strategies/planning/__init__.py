"""The planner, and the compiled games that it imagines."""
