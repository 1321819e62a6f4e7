"""A usage meter for Codex that pinspike can check: `pinspike check codex --adapter 'python3 meter.py'`."""

import argparse
import json
from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path

# Counts of tokens. A response also has its `time`, in microseconds.
Usage = dict[str, int]


def microseconds(time: str) -> int:
    return round(datetime.fromisoformat(time).timestamp() * 1_000_000)


def token_counts(home: Path) -> Iterator[tuple[Usage, Usage]]:
    """The running total and the last response's usage, from each `token_count` row in the home."""
    for rollout in sorted(home.glob("*sessions/**/rollout-*.jsonl"), key=lambda path: path.name):
        for line in rollout.read_bytes().split(b"\n"):
            try:
                record = json.loads(line)
            except ValueError:
                continue  # A torn line.
            payload = record["payload"]
            if payload.get("type") == "token_count" and payload["info"]:
                last = {**payload["info"]["last_token_usage"], "time": microseconds(record["timestamp"])}
                yield payload["info"]["total_token_usage"], last


def responses(home: Path) -> list[Usage]:
    """Retries and compaction repeat a running total, and forks copy it, so each total counts once."""
    by_total: dict[tuple[int, ...], Usage] = {}
    for total, last in token_counts(home):
        if last["input_tokens"] or last["output_tokens"]:
            by_total.setdefault(tuple(total.values()), last)
    return list(by_total.values())


def serve(find_responses: Callable[[Path], list[Usage]]) -> None:
    """The adapter protocol: an operation and its options in, one JSON object out."""
    parser = argparse.ArgumentParser()
    parser.add_argument("operation", choices=["describe", "usage"])
    parser.add_argument("--home", type=Path)
    parser.add_argument("--since", type=microseconds, default=0)
    options, _ = parser.parse_known_args()
    if options.operation == "describe":
        print(json.dumps({"operations": ["usage"]}))
        return
    found = [usage for usage in find_responses(options.home) if usage["time"] >= options.since]
    totals = {name: sum(usage[f"{name}_tokens"] for usage in found) for name in ("input", "cached_input", "output")}
    print(json.dumps({"responses": len(found), **totals}))


if __name__ == "__main__":
    serve(responses)
