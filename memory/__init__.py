"""Memory across tickets: preferences, episodes and procedures."""
