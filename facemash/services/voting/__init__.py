"""Who votes, on which pair, and what a click does.

`casting` is the path of one click. It checks a ballot (`ballots`), appends to the log, and deals
the next pair (`dealing`). Around it are `undo`, `voters`, `invitations`, `entries`, `reports` and a
study's `participating`. A voter's own results are `favourites`, `tiers` and `season`, and `sharing`
makes the links to them.
"""
