"""The Hugging Face Hub: viewer client, sampling and survey."""
