"""From labels, scores, masks and maps to leaderboards."""
