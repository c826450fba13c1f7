"""Plan shards, run one shard, keep receipts. Engines only schedule that one function."""
