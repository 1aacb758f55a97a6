"""Tables: rows, the merge of staff edits, Excel and Google Sheets."""
