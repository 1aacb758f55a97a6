"""The form editor: a form as inputs for people, and those inputs as a form again. It works in and outside the admin."""
