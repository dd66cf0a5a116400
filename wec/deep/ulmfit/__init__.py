"""ULMFiT (Howard and Ruder, 2018): a language model, then a classifier on top of it."""
