"""A program: `deleting.py FILE SHEET FIRST:COUNT...` deletes those rows, and moves formulas and ranges to match.

It runs apart from the server because wolfxl holds the GIL for as long as it works.
"""

import sys

import wolfxl


def main(path: str, tab: str, *runs: str) -> None:
    book = wolfxl.load_workbook(path, modify=True)
    for run in runs:
        book[tab].delete_rows(*map(int, run.split(":")))
    book.save(path)
    book.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
