"""The parts of mutsieve that have to run inside the project's interpreter."""
