"""Makes values from type hints, and writes values as source."""
