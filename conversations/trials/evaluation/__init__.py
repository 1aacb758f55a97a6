"""Measures understanding on a folder of labelled dialogues and single values."""
