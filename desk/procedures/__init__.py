"""The desk's pages for steps, similar cases, procedures and forgetting a user."""
