"""A message from its arrival to its reply: the inbox, the pipeline, and the workers that run it."""
