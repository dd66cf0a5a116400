"""From probabilities to decisions, and from decisions to output rows."""
