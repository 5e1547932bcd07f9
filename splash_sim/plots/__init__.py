"""Figures, replays and the HTML report."""
