"""Rank classifiers and detectors fairly between precision and recall."""
