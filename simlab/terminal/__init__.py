"""What the command line prints. Results go to standard output, all else to standard error."""
