"""Estimators of the chance of a collapse."""
