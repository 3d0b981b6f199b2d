"""What stands for Python's values while compiling, and how branches and loops merge them."""
