"""The pipeline that trains a model, and a runner for it on threads."""
