"""Each kind of result as a document and as JSON.

`verdict`, `study`, `units`, `scorers`, `requirement`, `optimum` and `counts` each register one kind, and say
which blocks it has. The other modules hold the sentences and tables of which those are made.
"""
