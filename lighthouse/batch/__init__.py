"""The compiled path, which plays the readable engine's games for the built-in strategies."""
