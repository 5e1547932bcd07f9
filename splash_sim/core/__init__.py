"""What both games share: errors, files, settings, compiling, random streams and intervals."""
