"""What the add-on keeps in the .blend, outside the Actions."""
