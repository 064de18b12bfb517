#!/usr/bin/env python3
"""Django's commands; the same as `openclaw-parity manage`."""

import sys

from openclaw_site.cli import main

if __name__ == "__main__":
    main(["manage", *sys.argv[1:]], prog_name="openclaw-parity")
