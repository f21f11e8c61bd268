"""The tools that a seat's model may call in private: Python functions, LangChain tools and MCP servers."""
