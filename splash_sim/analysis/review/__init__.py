"""A review of a piece set: the games and trials that it plays, and what they show."""
