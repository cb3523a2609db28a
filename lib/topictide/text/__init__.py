"""Text to tokens, phrases and sentiment."""
