"""From recorded games to estimates, fitted hands and tuned designs."""
