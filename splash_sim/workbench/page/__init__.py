"""The controls and pictures of each view, in viser."""
