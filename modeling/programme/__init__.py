"""What planned work does to the outlook, and the best programme of work for a budget.

`rules` reads the treatments file. `future` holds the curves, and applies treatments to them. `appraisal` tries every
sequence that `eligibility` allows on each of the `projects`, `money` prices them, and modeling.solving picks.
`plans` leads through those steps, and `outcomes` stores what came of them.
"""
