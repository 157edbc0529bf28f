"""Results in and out: vote files, exported tables, and a cull's best originals."""
