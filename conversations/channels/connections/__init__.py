"""One connection to a chat app serves many forms. docs/channels.md says how to add a service."""
