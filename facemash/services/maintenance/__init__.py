"""Work on a whole set or site.

`set_editing` creates, changes and deletes sets, and `demo_set` makes the first. `integrity` checks
ratings, files and health. `upkeep` is the background thread that refits, replays and clears away.
"""
