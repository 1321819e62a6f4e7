"""A usage meter for Codex that pinspike can check: `pinspike check codex --adapter 'python3 meter.py'`."""

import argparse
import json
from collections.abc import Callable, Iterator
from pathlib import Path

Usage = dict[str, int]


def token_counts(home: Path) -> Iterator[tuple[Usage, Usage]]:
    """The running total and the last response's usage, from each `token_count` row in the home."""
    for rollout in sorted(home.glob("*sessions/**/rollout-*.jsonl"), key=lambda path: path.name):
        for line in rollout.read_bytes().split(b"\n"):
            try:
                payload = json.loads(line)["payload"]
            except ValueError:
                continue  # A torn line.
            if payload.get("type") == "token_count" and payload["info"]:
                yield payload["info"]["total_token_usage"], payload["info"]["last_token_usage"]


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
    options, _ = parser.parse_known_args()
    if options.operation == "describe":
        print(json.dumps({"operations": ["usage"]}))
        return
    found = find_responses(options.home)
    totals = {name: sum(usage[f"{name}_tokens"] for usage in found) for name in ("input", "cached_input", "output")}
    print(json.dumps({"responses": len(found), **totals}))


if __name__ == "__main__":
    serve(responses)
