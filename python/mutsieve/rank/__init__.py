"""Rules that say how much a surviving mutant matters. They read code, and never run it."""
