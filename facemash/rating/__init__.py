"""The maths, with the random source passed in. It imports without Flask. Internal.

`elo`, `ledger` and `rules` are Elo. `bradley_terry` is the score, and `certainty` says how sure it
is. `pairing` chooses pairs, `screening` judges voters, and `by_name` ranks the votes of a file.
The score is found by `estimation`, with `propagation` and the `hessian` of the `graph` of pairs.
"""
