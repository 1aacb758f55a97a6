"""The chat box: the chat page in a frame on another site, with no cookie."""
