"""Metrics and the named protocols that they run under."""
