"""What a person reads: accounts of a trained pipeline."""
