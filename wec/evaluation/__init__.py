"""How good predictions are: held-out scores, test scores and drift."""
