"""Teaching pages: assignments, grading, labs and the quiz."""
