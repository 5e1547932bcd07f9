"""Whether a tower at rest stays at rest."""
