"""The pictures and PDFs that users send: judging, storing, serving and erasing them."""
