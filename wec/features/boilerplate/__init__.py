"""Finds disclaimers, greetings and the like, so that no representation reads them."""
