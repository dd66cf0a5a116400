"""What is predicted: the classes and labels, their metrics and their calibration."""
