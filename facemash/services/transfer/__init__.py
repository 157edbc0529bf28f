"""Results in and out.

`vote_import` adds a file's votes, whose names `name_matching` looks up, and `exports` writes the
tables. For a cull, `shoot` follows the folder, and `keepers` delivers the best originals.
"""
