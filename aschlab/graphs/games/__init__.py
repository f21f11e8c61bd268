"""Plays any game's rules as LangGraph nodes, alone or as a series."""
