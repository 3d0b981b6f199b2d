"""Plays a plan on threads or a cluster, saves the work as it goes, and stores the results."""

from simlab.run.playing import play
from simlab.run.reading import runnable_plan, stored_plan

__all__ = ["play", "runnable_plan", "stored_plan"]
