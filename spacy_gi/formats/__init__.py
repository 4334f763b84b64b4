"""Files to plain records and back, one module per format, and the adapter to Docs."""
