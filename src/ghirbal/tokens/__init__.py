"""What damaged words cost under real tokenizers."""
