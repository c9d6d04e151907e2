"""The next IRI, and intervals around it: the recipe, its figures and the published numbers."""
