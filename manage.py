#!/usr/bin/env python3
from memory_console.cli import main

if __name__ == "__main__":
    main()
