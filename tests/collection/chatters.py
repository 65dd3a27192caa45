"""Collections, and workers who chat through the worker API."""

from collection.actions.collections import create_collection
from tests.chat.systems import make_system
from tests.support.study import ApiWorker, run_jobs


def make_collection(endpoint, name="talks", systems=("alpha",), **rules):
    defaults = {"dialogues_per_system": 2, "exchanges": 2, "dialogues_per_worker": 1, "open_now": True}
    return create_collection(name, [make_system(endpoint, system) for system in systems], **defaults | rules)


class Chatter(ApiWorker):
    def next(self):
        return self.post("chats/next/").json()

    def send(self, chat, text, position=None):
        body = {"position": len(chat["turns"]) if position is None else position, "text": text}
        return self.post(f"chats/{chat['id']}/messages/", body)

    def read(self, chat):
        return self.post(f"chats/{chat['id']}/").json()

    def say(self, chat, text):
        """Returns the chat once the system has replied or failed."""
        response = self.send(chat, text)
        assert response.status_code == 200, response.content
        run_jobs()
        return self.read(chat)

    def chat(self, chat=None, text="Hello"):
        """Takes one chat to its end."""
        chat = chat or self.take()
        while chat["state"] == "active":
            chat = self.say(chat, text)
        return chat
