"""What each command does to a batch: the rules joined to the runner."""
