"""The built-in rules, a file each. `presets.py` puts them in order."""
