"""The outlook of the whole network, and what is read from it: ratings, shares and remaining life."""
