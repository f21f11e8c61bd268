"""The one path of every call: recording, retries, limits, the budget and batches."""
