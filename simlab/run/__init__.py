"""Plays a plan on threads or a cluster."""
