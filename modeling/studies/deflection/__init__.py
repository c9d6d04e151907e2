"""Next year's deflection and IRI: the recipe, its figures and the published numbers."""
