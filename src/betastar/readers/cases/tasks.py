"""Moved to `scores`."""

from betastar.readers.cases.scores import ScoredCases, Task

__all__ = ["ScoredCases", "Task"]
