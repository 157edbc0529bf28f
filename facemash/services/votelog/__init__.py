"""The log of votes, and the ratings and tallies that follow from it. Nothing else writes them."""
