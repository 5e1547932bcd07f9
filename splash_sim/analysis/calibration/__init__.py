"""Fits a hand to the heights of real towers."""
