"""The two papers as claims. Each file uses the public API alone, so it can be copied."""
