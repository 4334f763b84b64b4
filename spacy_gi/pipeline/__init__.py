"""The spaCy components: Docs to arrays, posteriors to annotations."""
