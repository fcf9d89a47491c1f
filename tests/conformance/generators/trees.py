"""Random chart trees: nulls, globals, aliases, conditions, tags and import-values together."""

import json
from typing import Any

from .chance import Chance

Json = dict[str, Any]
# The names under which a chart's subcharts are installed, each with its own.
Children = list[tuple[str, "Children"]]
DEEPEST_TABLE = 2
DEEPEST_CHART = 2


class Generator(Chance):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.files: dict[str, str] = {}

    def table(self, depth: int) -> Json:
        def value() -> Any:
            if depth <= DEEPEST_TABLE and self.odds(0.5):
                return self.table(depth + 1)
            return self.choice([None, None, None, 1, True, False, "s", [None], {}])

        return {key: value() for key in self.sample("abc", self.randint(0, 3))}

    def values(self, children: Children) -> Json:
        values = self.table(0)
        if self.odds(0.6):
            values["global"] = self.table(1)
        if self.odds(0.2):
            values["tags"] = {"t": self.odds(0.5)}
        return values | {name: self.values(below) for name, below in children if self.odds(0.6)}

    def dependency(self, name: str, installed: str) -> Json:
        pick = self.choice
        optional = {
            "condition": pick([f"{installed}.a", "global.a", f"{installed}.b,c"]),
            "tags": ["t"],
            "import-values": [
                {"child": pick(["a", "b", "global"]), "parent": pick(["a", ".", "c.a", "global", installed])}
                for _ in range(self.randint(1, 2))
            ],
        }
        declared = {"name": name, "version": "1.0.0", "alias": installed if installed != name else ""}
        return declared | {key: value for key, value in optional.items() if self.odds(0.3)}

    def chart(self, name: str, folder: str, depth: int) -> Children:
        dependencies: list[Json] = []
        children: Children = []
        for child in self.sample("kl", self.randint(int(depth == 0), 2) if depth < DEEPEST_CHART else 0):
            below = self.chart(child, f"{folder}charts/{child}/", depth + 1)
            declared = self.choice([[child], [child], [f"{child}1"], [f"{child}1", f"{child}2"], []])
            dependencies += [self.dependency(child, installed) for installed in declared]
            children += [(installed, below) for installed in declared or [child]]
        metadata = {"apiVersion": "v2", "name": name, "version": "1.0.0", "dependencies": dependencies or None}
        self.files[f"{folder}Chart.yaml"] = json.dumps(metadata)
        self.files[f"{folder}values.yaml"] = json.dumps(self.values(children))
        self.files[f"{folder}templates/t.yaml"] = "values: {{ toJson .Values }}"
        return children


def probe(seed: int) -> Json:
    generator = Generator(seed)
    given = generator.values(generator.chart("top", "", 0))
    files = generator.files | {"../given.yaml": json.dumps(given)}
    return {"id": f"trees/{seed}", "files": files, "args": ["-f", "given.yaml"]}
