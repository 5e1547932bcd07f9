"""From a piece set to sheets for a laser cutter, and the screen of what can be made."""
