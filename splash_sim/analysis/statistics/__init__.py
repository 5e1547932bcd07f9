"""From recorded games to estimates with intervals, and from those to findings."""
