"""Finds machine code on disk, or has it compiled and keeps it there."""
