"""Understanding with a language model, behind any server that speaks OpenAI's chat API.

The model only proposes. What it proposes is checked against the message and the form, and added to the offline reading.
"""

from understanding.model.client import Cause, ModelError, complete
from understanding.model.reading import Consultation, Recent, consult, read_with_model, try_out
from understanding.model.servers import SERVERS, Settings, from_environment

__all__ = [
    "SERVERS",
    "Cause",
    "Consultation",
    "ModelError",
    "Recent",
    "Settings",
    "complete",
    "consult",
    "from_environment",
    "read_with_model",
    "try_out",
]
