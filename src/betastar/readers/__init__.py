"""From files and data frames to leaderboards, cases and images."""
