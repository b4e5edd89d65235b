"""One module per command. Each builds the real parts, runs them and returns an exit code."""
