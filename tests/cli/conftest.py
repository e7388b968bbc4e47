import sys

# Windows has no limit on file size to set, and no pipes among its files.
collect_ignore = ["test_full_disk.py", "test_pipes.py"] if sys.platform == "win32" else []
