"""How models are fitted, and where the work runs."""
