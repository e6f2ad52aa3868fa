"""Makes new programs by changing one that has run."""
