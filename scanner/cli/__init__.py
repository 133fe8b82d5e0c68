"""The command line: click, printing and exit codes."""
