"""Where a piece could go, and how safe that is."""
