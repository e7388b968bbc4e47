"""Starts further Blenders, since an add-on may start no thread."""
