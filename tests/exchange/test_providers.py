"""The same dialogue as each API, framework and product writes it. The shapes follow their SDKs' types."""

import json

import pytest

from tests.exchange.files import lines, only, transcript, zipped

CITY = {"city": "Oslo"}
TALK = ["user: Rain?", 'call: (Hm.) <weather {"city": "Oslo"}>', "result: wet", "bot: Yes."]
OPENAI_CALL = {"id": "c1", "type": "function", "function": {"name": "weather", "arguments": json.dumps(CITY)}}
OPENAI = [
    {"role": "developer", "content": [{"type": "text", "text": "Be brief."}]},
    {"role": "user", "content": "Rain?"},
    {"role": "assistant", "content": None, "reasoning_content": "Hm.", "tool_calls": [OPENAI_CALL], "refusal": None},
    {"role": "tool", "tool_call_id": "c1", "content": [{"type": "text", "text": "wet"}]},
]
COMPLETION = {
    "id": "chatcmpl-1",
    "model": "m",
    "choices": [{"index": 0, "message": {"role": "assistant", "content": "Yes."}}],
}
ITEMS = [
    {"type": "message", "role": "user", "content": [{"type": "input_text", "text": "Rain?"}]},
    {"type": "reasoning", "id": "rs_1", "summary": [{"type": "summary_text", "text": "Hm."}], "encrypted_content": "x"},
    {"type": "function_call", "id": "fc_1", "call_id": "c1", "name": "weather", "arguments": json.dumps(CITY)},
    {"type": "function_call_output", "call_id": "c1", "output": "wet"},
    {"type": "reasoning", "id": "rs_2", "summary": [], "content": None},
]
SAID = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Yes.", "annotations": []}]}
ANTHROPIC = [
    {"role": "user", "content": "Rain?"},
    {
        "role": "assistant",
        "content": [
            {"type": "thinking", "thinking": "Hm.", "signature": "x"},
            {"type": "tool_use", "id": "c1", "name": "weather", "input": CITY},
        ],
    },
    {
        "role": "user",
        "content": [{"type": "tool_result", "tool_use_id": "c1", "content": [{"type": "text", "text": "wet"}]}],
    },
]
BEDROCK = [
    {"role": "user", "content": [{"guardContent": {"text": {"text": "Rain?"}}}, {"cachePoint": {"type": "default"}}]},
    {
        "role": "assistant",
        "content": [
            {"reasoningContent": {"reasoningText": {"text": "Hm.", "signature": "x"}}},
            {"toolUse": {"toolUseId": "c1", "name": "weather", "input": CITY}},
        ],
    },
    {
        "role": "user",
        "content": [{"toolResult": {"toolUseId": "c1", "content": [{"text": "wet"}], "status": "success"}}],
    },
]
BEDROCK_REPLY = {"output": {"message": {"role": "assistant", "content": [{"text": "Yes."}]}}, "stopReason": "end_turn"}
LANGCHAIN = [
    ("system", {"content": "Be brief."}),
    ("human", {"content": "Rain?", "additional_kwargs": {}, "name": None}),
    (
        "ai",
        {
            "content": "",
            "additional_kwargs": {"tool_calls": [OPENAI_CALL], "reasoning_content": "Hm."},
            "tool_calls": [{"name": "weather", "args": CITY, "id": "c1", "type": "tool_call"}],
            "invalid_tool_calls": [],
        },
    ),
    ("tool", {"content": "wet", "tool_call_id": "c1", "status": "success"}),
    ("ai", {"content": [{"type": "text", "text": "Yes."}], "tool_calls": []}),
]
CLASSES = {"system": "SystemMessage", "human": "HumanMessage", "ai": "AIMessage", "tool": "ToolMessage"}
SPAN = {
    "gen_ai.system_instructions": [{"type": "text", "content": "Be brief."}],
    "gen_ai.input.messages": [
        {"role": "user", "parts": [{"type": "text", "content": "Rain?"}]},
        {
            "role": "assistant",
            "parts": [
                {"type": "reasoning", "content": "Hm."},
                {"type": "tool_call", "id": "c1", "name": "weather", "arguments": CITY},
            ],
        },
        {"role": "tool", "parts": [{"type": "tool_call_response", "id": "c1", "response": "wet"}]},
    ],
    "gen_ai.output.messages": [
        {"role": "assistant", "parts": [{"type": "text", "content": "Yes."}], "finish_reason": "stop"}
    ],
}
AGENT_SPAN = SPAN | {
    "gen_ai.operation.name": "invoke_agent",
    "gen_ai.input.messages": SPAN["gen_ai.input.messages"][:1],
}


def otlp(*spans):
    written = [
        {
            "traceId": "t",
            "attributes": [
                {"key": key, "value": {"stringValue": it if isinstance(it, str) else json.dumps(it)}}
                for key, it in span.items()
            ],
        }
        for span in spans
    ]
    return {"resourceSpans": [{"scopeSpans": [{"spans": written}]}]}


def gemini(call, answer):
    return [
        {"parts": [{"text": "Rain?"}]},
        {
            "role": "model",
            "parts": [
                {"text": "Hm.", "thought": True},
                {call: {"name": "weather", "args": CITY}, "thoughtSignature": "x", "text": None},
            ],
        },
        {"role": "user", "parts": [{answer: {"name": "weather", "response": "wet"}}]},
    ]


RECORDS = {
    "OpenAI chat": {"messages": [*OPENAI, {"role": "assistant", "content": "Yes."}], "tools": []},
    "OpenAI request and response": {"request": {"model": "m", "messages": OPENAI}, "response": COMPLETION},
    "OpenAI bodies as text": {"request": json.dumps({"messages": OPENAI}), "response": json.dumps(COMPLETION)},
    "OpenAI batch": {
        "custom_id": "a",
        "body": {"messages": OPENAI},
        "response": {"status_code": 200, "body": COMPLETION},
    },
    "OpenAI choices beside messages": {"messages": OPENAI} | COMPLETION,
    "a reply as plain text": {"messages": OPENAI, "completion": "Yes."},
    "the reply in both places": {
        "messages": [*OPENAI, {"role": "assistant", "content": "Yes."}],
        "response": COMPLETION,
    },
    "Responses": {"instructions": "Be brief.", "input": ITEMS, "output": [SAID]},
    "Responses log": {
        "request": {"model": "m", "instructions": "Be brief.", "input": "Rain?"},
        "response": {"id": "resp_1", "object": "response", "error": None, "output": [*ITEMS[1:], SAID]},
    },
    "Anthropic": {
        "system": [{"type": "text", "text": "Be brief.", "cache_control": {"type": "ephemeral"}}],
        "messages": ANTHROPIC,
        "response": {
            "type": "message",
            "role": "assistant",
            "content": [{"type": "text", "text": "Yes."}],
            "usage": {},
        },
    },
    "Gemini": {
        "systemInstruction": {"parts": [{"text": "Be brief."}]},
        "contents": gemini("functionCall", "functionResponse"),
        "candidates": [{"content": {"role": "model", "parts": [{"text": "Yes."}]}, "finishReason": "STOP"}],
    },
    "Gemini's SDK": {
        "config": {"system_instruction": "Be brief."},
        "contents": [*gemini("function_call", "function_response"), {"role": "model", "parts": [{"text": "Yes."}]}],
    },
    "Bedrock Converse": {"system": [{"text": "Be brief."}], "messages": BEDROCK} | BEDROCK_REPLY,
    "Bedrock's invocation log": {
        "modelId": "m",
        "input": {"inputBodyJson": {"system": [{"text": "Be brief."}], "messages": BEDROCK}},
        "output": {"outputContentType": "application/json", "outputBodyJson": BEDROCK_REPLY},
    },
    "LangChain's messages_to_dict": [{"type": kind, "data": data | {"type": kind}} for kind, data in LANGCHAIN],
    "LangChain's dumpd": {
        "messages": [
            {"lc": 1, "type": "constructor", "id": ["langchain", "schema", "messages", CLASSES[kind]], "kwargs": data}
            for kind, data in LANGCHAIN
        ]
    },
    "LangGraph's state": {
        "thread_id": "t",
        "values": {"messages": [data | {"type": kind} for kind, data in LANGCHAIN]},
    },
    "LangGraph's run": {
        "inputs": {"messages": [["user", "Rain?"]]},
        "outputs": {"messages": [data | {"type": kind} for kind, data in LANGCHAIN]},
    },
    "an OpenTelemetry span": {"name": "chat", "context": {"trace_id": "t"}, "attributes": SPAN},
    "OTLP with an agent's span": otlp(AGENT_SPAN, {"http.method": "GET"}, SPAN),
}


@pytest.mark.parametrize("name", RECORDS)
@pytest.mark.parametrize("file", ["x.jsonl", "x.json"])
def test_each_shape_gives_the_same_dialogue(desk, name, file):
    corpus = desk.load(file, lines(RECORDS[name]) if file == "x.jsonl" else RECORDS[name]).corpus
    dialogue = corpus.dialogues.get()
    assert (only(corpus), dialogue.context) == (TALK, "Be brief.")
    assert dialogue.turns.get(kind="result").extra["name"] == "weather"
    assert (corpus.is_markdown, corpus.has_prompts) == (True, True)


def test_a_server_tool_and_citations_stay_one_reply(desk):
    page = {"type": "web_search_result", "url": "https://example.org", "encrypted_content": "x"}
    content = [
        {"type": "text", "text": "Let me look."},
        {"type": "server_tool_use", "id": "s1", "name": "web_search", "input": {}},
        {"type": "web_search_tool_result", "tool_use_id": "s1", "content": [page]},
        {"type": "text", "text": "They say "},
        {"type": "text", "text": "it rains", "citations": [{"url": "https://example.org", "encrypted_index": "x"}]},
        {"type": "text", "text": "."},
    ]
    corpus = desk.load("x.json", {"messages": [ANTHROPIC[0], {"role": "assistant", "content": content}]}).corpus
    found = '[{"type":"web_search_result","url":"https://example.org"}]'
    assert only(corpus) == ["user: Rain?", f"bot: Let me look.\n\nThey say it rains. <web_search {{}} = {found}>"]
    assert corpus.dialogues.get().turns.get(index=1).extra == {"citations": [{"url": "https://example.org"}]}


def test_what_the_user_says_beside_a_result_is_theirs(desk):
    both = {"role": "user", "content": [*ANTHROPIC[2]["content"], {"type": "text", "text": "And snow?"}]}
    corpus = desk.load("x.json", {"messages": [*ANTHROPIC[:2], both]}).corpus
    assert only(corpus)[1:] == ['call: (Hm.) <weather {"city": "Oslo"} = wet>', "user: And snow?"]


@pytest.mark.parametrize(
    ("message", "turn"),
    [
        ({"content": "Hm.\n</think>\n\nYes."}, "bot: (Hm.) Yes."),
        ({"content": "Hm.", "channel": "analysis"}, "bot: (Hm.)"),
        ({"content": {"type": "order", "count": 2}}, 'bot: {"type":"order","count":2}'),
        ({"content": [{"type": "markdown", "text": "Yes."}]}, "bot: Yes."),
        (
            {"parts": [{"type": "step-start"}, {"type": "tool-sky", "input": {}, "output": "wet"}]},
            "call: <sky {} = wet>",
        ),
        ({"content": "<think>Cut off"}, "bot: (Cut off)"),
        ({"content": "Close it with `</think>`\nlike that."}, "bot: Close it with `</think>`\nlike that."),
        ({"content": '[{"type": "text", "text": "Yes."}]'}, "bot: Yes."),
        ({"content": '[{"type": "fruit"}]'}, 'bot: [{"type": "fruit"}]'),
        ({"content": "Yes.", "tool_calls": "null", "function_call": {"name": None, "arguments": None}}, "bot: Yes."),
        ({"content": "", "tool_calls": json.dumps([OPENAI_CALL])}, 'call: <weather {"city": "Oslo"}>'),
        ({"tool_calls": [{"type": "custom", "custom": {"name": "sh", "input": "ls"}}]}, 'call: <sh "ls">'),
        ({"content": [{"type": "refusal", "refusal": "No."}]}, "bot: No."),
        ({"content": None, "audio": {"data": "AAAA", "transcript": "Yes."}}, "bot: Yes."),
        ({"parts": [{"text": "Ye"}, {"text": " s"}, {"inlineData": {"mimeType": "image/png"}}]}, "bot: Ye s\n[image]"),
        ({"role": None, "type": "mcp_call", "name": "f", "arguments": "{}", "output": "ok"}, "call: <f {} = ok>"),
        ({"role": None, "type": "web_search_call", "action": {"query": "q"}}, 'call: <web_search {"query": "q"}>'),
    ],
)
def test_replies(desk, message, turn):
    corpus = desk.load("x.json", {"messages": [ANTHROPIC[0], {"role": "assistant"} | message]}).corpus
    assert only(corpus) == ["user: Rain?", turn]


def request(*texts, **fields):
    *history, reply = [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(texts)]
    return {"messages": history, "response": {"choices": [{"message": reply}]}} | fields


def texts(corpus):
    return {name: " ".join(turn.partition(": ")[2] for turn in turns) for name, turns in transcript(corpus).items()}


@pytest.mark.parametrize("order", [1, -1], ids=["oldest first", "newest first"])
def test_requests_that_repeat_a_dialogue_become_that_dialogue(desk, order):
    log = [
        request("Hi", "Hello", id="r1", thumb="up"),
        request("Hi", "Hello", "Rain?", "Yes", id="r2"),
        request("Snow?", "No", id="r3"),
        request("Hi", "Hello", "Rain?", "Yes", "Sure?", "Quite", id="r4"),
    ]
    corpus = desk.load("x.jsonl", lines(*log[::order])).corpus
    assert texts(corpus) == {"r1": "Hi Hello Rain? Yes Sure? Quite", "r3": "Snow? No"}
    assert corpus.dialogues.get(source_id="r1").extra == {"thumb": "up"}


def test_a_session_whose_requests_have_only_the_latest_turns(desk):
    log = [("a", "A"), ("a", "A", "b", "B"), ("b", "B", "c", "C"), ("d", "D")]
    records = [request(*turns, session_id="s", created=1_800_000_000 + n) for n, turns in enumerate(log)]
    assert texts(desk.load("x.jsonl", lines(*records)).corpus) == {"s": "a A b B c C d D"}


def test_a_reply_that_was_asked_for_again_is_a_branch(desk):
    log = [request("a", "A", session_id="s"), request("a", "Other", session_id="s")]
    assert texts(desk.load("x.jsonl", lines(*log)).corpus) == {"s": "a A", "s#2": "a Other"}


def test_responses_that_name_the_one_before(desk):
    def call(number, text, **more):
        reply = {"id": f"resp_{number}", "object": "response", "output": [SAID]}
        return {"request": {"model": "m", "input": text} | more, "response": reply}

    log = [call(1, "a"), call(2, "x"), call(3, "b", previous_response_id="resp_1")]
    assert sorted(texts(desk.load("x.jsonl", lines(*log)).corpus).values()) == ["a Yes. b Yes.", "x Yes."]


def test_a_failed_request_has_no_reply_and_a_strange_response_is_refused(desk):
    failed = {"messages": ANTHROPIC[:1], "response": {"error": {"code": 429}}}
    corpus = desk.load("x.json", failed).corpus
    assert (only(corpus), corpus.dialogues.get().extra) == (["user: Rain?"], {"response.error.code": 429})
    strange = failed | {"response": {"said": "Yes."}}
    assert "$.response: There is no reply in {'said': 'Yes.'}" in desk.refusal("y.json", strange)
    assert only(desk.load("y.json", strange, "mapped", map=["reply=response.said"]).corpus)[1] == "bot: Yes."


def test_a_right_answer_beside_a_finished_dialogue_is_no_reply(desk):
    corpus = desk.load(
        "x.json", {"messages": [ANTHROPIC[0], {"role": "assistant", "content": "Six."}], "answer": "5"}
    ).corpus
    assert (only(corpus), corpus.dialogues.get().extra) == (["user: Rain?", "bot: Six."], {"answer": "5"})


def test_spans_without_messages_say_so(desk):
    assert "No span has gen_ai.input.messages" in desk.refusal("x.json", otlp({"gen_ai.request.model": "m"}))


def test_a_chatgpt_export(desk):
    def said(role, kind="text", recipient="all", metadata=None, name=None, **content):
        return {
            "author": {"role": role, "name": name},
            "recipient": recipient,
            "metadata": metadata or {},
            "content": {"content_type": kind} | content,
        }

    hidden = {"is_visually_hidden_from_conversation": True}
    messages = [
        None,
        said("system", parts=[""], metadata=hidden),
        said("user", "user_editable_context", metadata=hidden, user_instructions="Be brief."),
        said("user", "multimodal_text", parts=[{"content_type": "image_asset_pointer"}, "Rain?"]),
        said("assistant", "thoughts", thoughts=[{"summary": "Thinking", "content": "Hm."}]),
        said("assistant", "reasoning_recap", content="Thought for 2 seconds"),
        said("assistant", "code", recipient="weather", text=json.dumps(CITY)),
        said("tool", "execution_output", name="weather", text="wet"),
        said("assistant", parts=["Yes.\ue200cite\ue202turn0search1\ue201"], metadata={"model_slug": "m"}),
    ]
    mapping = {str(n): {"parent": str(n - 1) if n else None, "message": it} for n, it in enumerate(messages)}
    mapping["later"] = {"parent": "3", "message": said("assistant", parts=["Discarded"])}
    chats = [
        {"id": "a", "current_node": "8", "mapping": mapping},
        {"id": "b", "current_node": "0", "mapping": {"0": {}}},
    ]
    imported = desk.load("x.zip", zipped({"conversations.json": chats, "user.json": {"email": "a@example.org"}}))
    assert transcript(imported.corpus) == {"a": ["user: [image]\nRain?", *TALK[1:]]}
    assert imported.corpus.dialogues.values_list("context", "subset").get() == ("Be brief.", "m")
    assert imported.summary["notes"] == [
        "Conversations with no messages were left out.",
        "Only the data export's dialogues were read, not 1 other file such as user.json.",
    ]


def test_a_claude_export(desk):
    def said(uuid, parent, sender, text, **more):
        content = [{"type": "text", "text": text}]
        return {
            "uuid": uuid,
            "parent_message_uuid": parent,
            "sender": sender,
            "text": f"Hm. {text}",
            "content": content,
            "created_at": f"2026-05-01T10:0{uuid}",
        } | more

    kept = [
        {"type": "thinking", "thinking": "Hm."},
        {"type": "tool_use", "name": "weather", "input": CITY},
        {"type": "tool_result", "name": "weather", "content": [{"type": "text", "text": "wet", "uuid": "x"}]},
        {"type": "text", "text": "Yes."},
    ]
    messages = [
        said("1", "0", "human", "Rain?", attachments=[{"file_name": "sky.txt"}]),
        said("2", "1", "assistant", "Discarded"),
        said("3", "1", "assistant", "", content=kept),
    ]
    files = {"conversations.json": [{"uuid": "a", "name": "Rain", "chat_messages": messages}], "users.json": [{}]}
    assert transcript(desk.load("x.zip", zipped(files)).corpus) == {
        "a": ["user: Rain?\n[file: sky.txt]", 'bot: (Hm.) Yes. <weather {"city": "Oslo"} = wet>']
    }
