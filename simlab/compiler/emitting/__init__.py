"""Writes LLVM instructions for numbers in lanes, and turns them into machine code."""
