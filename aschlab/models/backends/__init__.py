"""What answers a request: an endpoint, an embedded model, a LangChain model or a function."""
