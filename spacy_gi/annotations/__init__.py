"""What the components leave on a Doc, and how it is read back."""
