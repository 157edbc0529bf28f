"""Work on a whole set or site: creating, changing and deleting sets, checks, and upkeep."""
