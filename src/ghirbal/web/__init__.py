"""What raw web pages need: their sites, their boilerplate lines, and their contact details masked."""
