#!/usr/bin/env python
"""The same commands as `myportal`, and Django's own."""

import sys

from portal.cli import main

if __name__ == "__main__":
    sys.exit(main())
