"""Rebuilds a submission from the instructor's notebook and the learner's own cells."""
