"""A set's pictures, or its `texts`.

`adding` takes in a batch of files, each an `upload` on its way to a row. `listing` reads the rows,
`editing` renames, hides, approves and deletes, `labelling` applies a table of titles and credits,
`media` holds and serves the files, and `measuring` takes their statistics. `bursts` groups
a cull's frames. In an arena, `arena_layout` reads contenders from folders, `contenders` keeps them
in step with their pictures, and `arena_contents` knows what is there and missing.
"""
