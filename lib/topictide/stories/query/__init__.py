"""The source filter and its reformulation."""
