"""The engine, the inbox, the turn, the journal and the channels."""
