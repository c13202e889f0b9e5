"""The public functions. Each spells out its keywords, builds its records of options, counts, and ranks.

Their annotations are postponed, so that `help()` shows `Column` and not all that it stands for.
"""
