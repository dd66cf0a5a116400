"""From users' files to a validated corpus, and from predictions back to files."""
