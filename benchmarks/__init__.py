"""`make bench`. Every figure that matters is a ratio of two things measured in one run."""
