"""Where named lists come from: a file that is followed, a tab in a table back end, or an upload."""
