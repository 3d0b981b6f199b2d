"""Plays a plan on threads or a cluster."""

from simlab.run.playing import play

__all__ = ["play"]
