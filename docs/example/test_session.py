"""Drives the real Codex with no account: `pinspike exec codex -- python3 -m unittest`."""

import json
import os
import subprocess
import unittest
from pathlib import Path
from urllib.request import urlopen

import meter

SCRIPT = b"""
[[turn]]
when = "greeting"
steps = [{ shell = "echo hello > greeting.txt" }, "drop", { say = "Written." }]
"""


def stand_in(endpoint, body=None):
    with urlopen(f"{os.environ['PINSPIKE_MODEL_URL']}/pinspike/{endpoint}", body) as response:
        return json.load(response)


class Session(unittest.TestCase):
    def test_a_turn_with_a_tool_call_and_a_retry(self):
        workspace = Path(os.environ["PINSPIKE_WORKSPACE"])
        stand_in("script", SCRIPT)

        command = ["codex", "exec", "--sandbox", "danger-full-access", "Write a greeting"]
        done = subprocess.run(command, cwd=workspace, stdin=subprocess.DEVNULL, capture_output=True, check=True)

        self.assertEqual(done.stdout, b"Written.\n")
        self.assertEqual((workspace / "greeting.txt").read_text(), "hello\n")
        self.assertIn({"role": "user", "text": "Write a greeting"}, stand_in("requests")[0]["items"])
        counted = meter.responses(Path(os.environ["CODEX_HOME"]))
        self.assertEqual(sum(usage["output_tokens"] for usage in counted), stand_in("usage")["output"])
