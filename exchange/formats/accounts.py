"""The data exports of ChatGPT and Claude accounts. Each becomes a plain chat log: the branch that the user kept."""

import re
from typing import Any

from exchange.formats.json_files import Fields, Placed
from exchange.formats.parts import plain_text

Json = dict[str, Any]
# ChatGPT's page shows a source or a card in place of these private characters and what they enclose.
_WIDGET = re.compile("\ue200([^\ue200\ue201]*)\ue201|[\ue203-\ue206]")
_UNSEEN = ("reasoning_recap", "model_editable_context")


def as_chat(record: Json, path: str) -> Json | None:
    """None for any other record."""
    if isinstance(record.get("mapping"), dict):
        return _chatgpt(record, path)
    messages = record.get("chat_messages")
    if isinstance(messages, list) and "uuid" in record:
        return _claude(record, path)
    return None


def _branch(parents: dict[Any, Any], leaf: Any) -> list[Any]:
    branch: dict[Any, None] = {}
    while leaf in parents and leaf not in branch:
        branch[leaf], leaf = None, parents[leaf]
    return list(reversed(branch))


def _chatgpt(record: Json, path: str) -> Json:
    nodes = {key: Fields(node, f"{path}.mapping.{key}").rest for key, node in record.pop("mapping").items()}
    parents = {key: str(node.get("parent")) for key, node in nodes.items()}
    if (leaf := str(record.pop("current_node", None))) not in nodes and nodes:
        inner = set(parents.values())
        if len(leaves := [key for key in nodes if key not in inner]) != 1:
            raise Placed(f"{path}: It has several branches, and no 'current_node' to say which one the user kept.")
        leaf = leaves[0]
    written = [
        Fields(nodes[key]["message"], f"{path}.mapping.{key}")
        for key in _branch(parents, leaf)
        if nodes[key].get("message")
    ]
    messages = list(filter(None, map(_chatgpt_message, written)))
    models = [message["model"] for message in messages if message.get("model")]
    record["id"] = record.pop("conversation_id", None) or record.get("id")
    return record | {"messages": messages, "model": models[-1] if models else record.get("default_model_slug")}


def _chatgpt_message(message: Fields) -> Json | None:
    author, content, about = (message.part(name).rest for name in ("author", "content", "metadata"))
    role, kind, recipient = author.get("role"), content.get("content_type"), message.rest.get("recipient") or "all"
    parts = content.get("parts") or plain_text([content.get(key) for key in ("text", "result", "content")])
    if kind == "user_editable_context" or about.get("is_user_system_message"):
        given = about.get("user_context_message_data") or {
            key: content.get(key) for key in ("user_profile", "user_instructions")
        }
        return {"role": "developer", "content": plain_text(list(Fields(given, message.path).rest.values()))}
    if kind == "thoughts":
        return {"type": "reasoning", "content": content.get("thoughts")}
    is_hidden = about.get("is_visually_hidden_from_conversation")
    if kind in _UNSEEN or (
        parts in ("", [""])
        and not about.get("attachments")
        and not (role == "assistant" and message.rest.get("end_turn"))
    ):
        return None
    if role == "system" or (is_hidden and role == "user"):
        return {"role": "developer", "content": parts}
    if role == "tool":
        return {
            "role": "tool",
            "name": author.get("name"),
            "content": parts
            if isinstance(parts, str)
            else "\n".join(it if isinstance(it, str) else "[image]" for it in parts),
        }
    if recipient != "all":
        return {"role": "assistant", "tool_calls": [{"name": recipient, "arguments": plain_text(parts)}]}
    if is_hidden:
        return None
    if isinstance(parts, list):
        parts = [_WIDGET.sub(_shown, part) if isinstance(part, str) else part for part in parts]
        if all(isinstance(part, str) for part in parts):
            parts += _attachments(about.get("attachments"), "name")
    return {"role": role, "content": parts, "model": about.get("model_slug")}


def _shown(widget: re.Match[str]) -> str:
    """An entity shows its name. A citation shows no text."""
    entity = re.match(r'entity\ue202\["[^"]*",\s*"([^"]*)"', widget[1] or "")
    return entity[1] if entity else ""


def _claude(record: Json, path: str) -> Json:
    messages = [Fields(it, f"{path}.chat_messages[{n}]").rest for n, it in enumerate(record.pop("chat_messages"))]
    leaf = record.pop("current_leaf_message_uuid", None)
    if any(message.get("parent_message_uuid") for message in messages):
        by_id = {str(message.get("uuid")): message for message in messages}
        # The export doesn't always name the branch. Claude's page then shows the one with the newest message.
        newest = max(reversed(by_id), key=lambda key: str(by_id[key].get("created_at") or ""))
        parents = {key: str(message.get("parent_message_uuid")) for key, message in by_id.items()}
        messages = [by_id[key] for key in _branch(parents, leaf if str(leaf) in by_id else newest)]
    return record | {"id": record.pop("uuid"), "uuid": None, "messages": list(map(_claude_message, messages))}


def _claude_message(message: Json) -> Json:
    content = message.get("content") or message.get("text") or []
    files = _attachments(message.get("attachments"), "file_name") + _attachments(message.get("files"), "file_name")
    return {
        "role": message.get("sender"),
        "content": [*(content if isinstance(content, list) else [content]), *dict.fromkeys(files)],
    }


def _attachments(files: Any, key: str) -> list[str]:
    names = [file.get(key) for file in files if isinstance(file, dict)] if isinstance(files, list) else []
    return [f"[file: {name}]" if name else "[file]" for name in names]
