"""Choosing one sequence of treatments for every project, within budgets and goals."""
