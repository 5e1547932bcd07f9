"""Where pieces come to rest, and on what. It knows no game."""
