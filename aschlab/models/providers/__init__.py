"""How services differ: their settings, prices, errors and rate limits."""
