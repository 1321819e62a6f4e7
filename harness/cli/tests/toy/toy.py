#!/usr/bin/env python3
"""A CLI with no terminal UI and no trust prompt, which keeps its sessions in SQLite.

`toy [--continue] PROMPT` runs one turn. From 2.0.0 it reads NOTES.md, and can continue a session.
"""

import json
import os
import sqlite3
import sys
import urllib.request
from pathlib import Path

RELEASE = Path(__file__).resolve().with_name("release").read_text()


def turn(prompt: str, continued: bool) -> str:
    home = Path(os.environ["TOY_HOME"])
    store = sqlite3.connect(home / "toy.db", isolation_level=None)
    store.execute("create table if not exists messages (session, body)")
    (last,) = store.execute("select coalesce(max(session), 0) from messages").fetchone()
    session = last if continued else last + 1

    def add(role: str, content: str) -> None:
        body = json.dumps({"role": role, "content": content})
        store.execute("insert into messages values (?, ?)", (session, body))

    add("user", prompt)
    rows = store.execute("select body from messages where session = ?", (session,))
    notes = Path("NOTES.md")
    request = {
        "model": "toy",
        "system": notes.read_text() if RELEASE != "1.0.0" and notes.exists() else "",
        "messages": [json.loads(body) for (body,) in rows],
    }
    url = (home / "server").read_text() + "/v1/messages"
    with urllib.request.urlopen(url, json.dumps(request).encode()) as response:
        answer: str = json.load(response)["content"][0]["text"]
    add("assistant", answer)
    return answer


if sys.argv[1] == "--version":
    print(RELEASE)
else:
    print(turn(sys.argv[-1], "--continue" in sys.argv and RELEASE != "1.0.0"))
