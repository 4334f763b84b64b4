"""Word classes and tags."""
