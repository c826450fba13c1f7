"""Whether text in Arabic script is Arabic: a vote for each word, from a model of how words are spelt."""
