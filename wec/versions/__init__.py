"""Named models: their versions, which one is current, and when another may replace it."""
