"""Models that give posteriors over spans."""
