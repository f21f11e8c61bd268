"""The one gateway to models, and the backends behind it."""
