"""Why a text got its label, and which training labels are probably wrong."""
