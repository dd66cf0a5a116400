"""Text representations, one a file."""
