"""Every change of a collection, its chats and its workers."""
