"""Weighted ensembles of text classifiers."""
