"""What a user can ask for: settings, presets and run files."""
