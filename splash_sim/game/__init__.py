"""Rules, state, the turn engine, hands, strategies and collapse odds."""
