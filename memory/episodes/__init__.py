"""What staff learn from closed tickets: episodes, and the procedures that grow out of them.

An episode's task, context and result are its ticket's, and are never copied. Only the steps are stored here. So closing
a ticket costs nothing, and a value that is corrected or forgotten is so in the episode too.
"""
