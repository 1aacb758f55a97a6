"""A backup is a zip file that any later release restores, into SQLite or PostgreSQL.

manifest.json           the format, and the migrations that the database had
database/<model>.jsonl  a line of column names, then a line for each row
files/...               the data folder: tables, archives and the secret key
sent/...                the pictures and PDFs that users sent, by their names in storage
"""

FORMAT = 1
MANIFEST, DATABASE, FILES, SENT = "manifest.json", "database/", "files/", "sent/"


class BackupError(Exception):
    """Its text is for the person at the command line."""
