"""Models that give posteriors over arcs."""
