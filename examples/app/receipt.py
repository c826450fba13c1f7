"""A program that may depend on its damage: the printer that it drives cannot join Arabic letters."""

TOTAL = "\ufef2\ufedf\ufe8e\ufee4\ufe9f\ufef9\ufe8d \ufece\ufee0\ufe92\ufee4\ufedf\ufe8d"
