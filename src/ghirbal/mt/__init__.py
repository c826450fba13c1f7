"""Machine-translation scorers behind one interface, their training, and backtranslation."""
