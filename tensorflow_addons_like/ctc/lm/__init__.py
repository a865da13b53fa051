"""The n-gram language model, and its files."""
