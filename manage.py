#!/usr/bin/env python
"""The `slotsheet` command, for a checkout."""

from botadmin.cli import main

if __name__ == "__main__":
    main()
