"""SVG drawings. Paths give exact edges, and resvg's picture of the file says whether they were understood."""
