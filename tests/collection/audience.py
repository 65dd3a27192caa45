from tests.support import audiences as who

NAMES = {
    who.WORKERS: "work_next",
    who.ITS_WORKER: "work_chat work_message work_leave",
    who.READERS: "list detail chats api_collections api_collection api_chats",
    who.RESEARCHERS: "new settings open close delete api_open api_close",
}
