"""Wheel-path cracking and the age at which it starts: the recipe, its figures and the published numbers."""
