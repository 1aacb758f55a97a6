"""Understanding without a model, from the form alone and from general knowledge of Chinese and English.

`read` turns a message into proposed changes. `route` and `asks_for` tell which form a message is for.
"""

from understanding.matching import asks_for, route
from understanding.offline.reader import read

__all__ = ["asks_for", "read", "route"]
