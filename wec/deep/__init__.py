"""The members that need the `deep` extra. Their settings can be read without importing torch."""
