"""Testing any model on rows that it has not seen: folds, scores, and the runner that records both."""
