"""What the `train` flow does with a named model."""
