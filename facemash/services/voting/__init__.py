"""Who votes, on which pair, and what a click does.

`casting` is the path of one click. It checks a ballot (`ballots`), appends to the log, and deals
the next pair (`dealing`) from the pictures in play (`deck`). Around it are `undo`, `voters`,
`invitations` and `reports`.
"""
