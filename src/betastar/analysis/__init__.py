"""From a count table or a leaderboard to a result.

`analyse` is the way in. It makes a `verdict` of one leaderboard, and a `study` of many. `featured`, `path`,
`planes`, `tile` and `classes` work out what only figures and tables show, and `theory` needs no leaderboard.
"""
