"""Curves of wear by family, and rare families: the recipe, and its figures beside the published."""
