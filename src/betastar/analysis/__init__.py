"""From a leaderboard to a result."""
