"""What people read about a model: an HTML page, and Markdown."""
