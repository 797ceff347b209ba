"""The keys of what the commands print and write, and of what the web routes answer."""

import csv
import json
from pathlib import Path
from unittest import mock

from training_help import TINY_FLAGS, pokerzoo

MATCH = "cow_poke", "greedy", "random", "--deals", 40


def keys_of(value, path=""):
    """The path of each key, at any depth."""
    if isinstance(value, list):
        return {key for each in value for key in keys_of(each, f"{path}[]")}
    if isinstance(value, dict):
        paths = {f"{path}.{name}": each for name, each in value.items()}
        return set(paths).union(*(keys_of(each, inner) for inner, each in paths.items()))
    return set()


def printed(*arguments):
    ran = pokerzoo(*arguments)
    assert ran.code == 0, ran.err
    return ran.out


def columns_of(path):
    return dict.fromkeys(next(csv.reader(Path(path).read_text("utf-8-sig").splitlines())))


def evaluate():
    out = printed("evaluate", *MATCH, "--json", "--csv", "out.csv", "--record", "hands.jsonl")
    record = json.loads(Path("hands.jsonl").read_text().splitlines()[0])
    return {"json": json.loads(out), "csv": columns_of("out.csv"), "record": record}


def league():
    out = printed("league", *MATCH, "--json", "--csv", "out.csv")
    return {"json": json.loads(out), "csv": columns_of("out.csv")}


def train():
    printed("train", "israeli_poker", "--out", "run", *TINY_FLAGS)
    files = dict.fromkeys(path.name for path in Path("run").iterdir() if path.name[0] != ".")
    return {"files": files, "log": columns_of("run/progress.csv")}


def exploit():
    arguments = "israeli_poker", "random", "--steps", 512, "--deals", 40, "--json", *TINY_FLAGS
    return json.loads(printed("exploit", *arguments))


def serve():
    answer = _site("serve", "--seed", 1)
    wish = {"game": "cow_poke", "options": {"ante": 2}, "lineup": ["caller", None]}
    opened = answer("/api/tables", {**wish, "coach": "greedy"})
    table = f"/api/tables/{opened['id']}"
    return {
        "start": answer("/api/start"),
        "open": opened,
        "look": answer(f"{table}?tall=true"),
        "advice": answer(f"{table}/advice"),
        "move": answer(f"{table}/moves", {"turn": 0, "action": 11}),
        "go on": answer(f"{table}/moves?tall=true", {"turn": 1}),
        "stale move": answer(f"{table}/moves", {"turn": 0}, 409),
        "closed": answer("/api/tables/none", status=404),
        "bad option": answer("/api/tables", {**wish, "options": {"ante": -1}}, 400),
    }


def replay():
    printed("evaluate", *MATCH, "--record", "hands.jsonl")
    answer = _site("replay", "hands.jsonl", "--web", "--seat", 0)
    return {"start": answer("/api/start"), "look": answer("/api/hands/2/1?tall=true&animated=true")}


def _site(*command):
    """Asks the app that the command would have served."""
    from fastapi.testclient import TestClient

    with mock.patch("uvicorn.Server") as server:
        printed(*command, "--port", 0, "--no-browser")
    client = TestClient(server.call_args.args[0].app, base_url="http://127.0.0.1:8765")
    assert client.get("/").headers["content-type"].startswith("text/html")

    def answer(route, body=None, status=200):
        response = client.post(route, json=body) if body else client.get(route)
        assert response.status_code == status, (route, response.text)
        return response.json()

    return answer


PROBES = {probe.__name__: probe for probe in (evaluate, league, train, exploit, serve, replay)}
