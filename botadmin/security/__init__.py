"""What keeps a served Slotsheet safe: the content security policy, the login and the settings of a public site."""
