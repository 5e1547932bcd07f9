"""The workbench: a local 3D page over the library. `state/` holds what it knows, and `page/` shows that."""
