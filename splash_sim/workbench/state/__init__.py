"""What each view knows and can do, with no browser and no threads."""
