"""Serves studies to LangGraph Studio."""
