"""The command line: one module per command, and the terminal and the Actions runner that they speak to."""
