"""Letters that a PDF stores wrongly wherever its font draws them with a certain glyph.

This is a noisy channel. `spellings` lists the words that a stored word may stand for, each with the habits
that it would take. `inference` decides from all the words of a text which habits it has, and `respelling`
then gives each word its likeliest reading. The other modules each describe some families of habits.
"""
