"""Understanding without a model, from the form alone and from general knowledge of Chinese and English.

`read` turns a message into proposed changes. `route` and `asks_for` tell which form a message is for.
"""

from understanding.offline.reader import read
from understanding.offline.tasks import asks_for, route

__all__ = ["asks_for", "read", "route"]
