"""Results in and out.

`vote_import` adds a file's votes, whose names `name_matching` looks up, and `exports` and
`participants` write the tables. For a cull, `shoot` follows the folder, `sifting` is the first
pass, and `keepers` makes the contact sheet and its files, which `folders` writes.
"""
