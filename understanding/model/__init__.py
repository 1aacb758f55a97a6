"""Understanding with a language model, behind any server that speaks OpenAI's chat API.

The model only proposes. What it proposes is checked against the message and the form. A model that leads then
replaces an unsure offline reading, and one that assists fills its gaps.
"""

from understanding.model.client import Cause, ModelError, complete
from understanding.model.reading import Consultation, Recent, consult, read_with_model, try_out
from understanding.model.servers import SERVERS, Role, Settings, from_environment

__all__ = [
    "SERVERS",
    "Cause",
    "Consultation",
    "ModelError",
    "Recent",
    "Role",
    "Settings",
    "complete",
    "consult",
    "from_environment",
    "read_with_model",
    "try_out",
]
