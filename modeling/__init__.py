"""Models of pavement condition, their validation, and the store of their results."""
