"""From users' files to a validated corpus and its folds, and from rows back to files."""
