"""Systems behind OpenAI-compatible endpoints, and the one client that calls them."""
