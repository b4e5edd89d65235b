"""What the user asked for: settings from the environment, sources from a file."""
