"""Reads scenarios as people type them, and turns them into plans."""

from simlab.scenario.planning import read_plan

__all__ = ["read_plan"]
