import json
import re

import jsonschema
import pytest
import yaml

from lprd.config.problems import sections_in
from lprd.config.root import Config
from lprd.config.schema import json_schema
from tests.support import ROOT

SHIPPED = {name: (ROOT / "configs" / f"{name}.yaml").read_text() for name in ("lprd", "patrol-car", "roadside")}
# Settings are commented out with a bare `#`; remarks have a space after it.
EXAMPLES = SHIPPED | {"uncommented": re.sub(r"(?m)^( *)#(?! \S|$)", r"\1", SHIPPED["lprd"])}


def all_fields(section=Config):
    for name, field in section.model_fields.items():
        yield name, field
        for inner in sections_in(field.annotation):
            yield from all_fields(inner)


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_examples_load_and_fit_the_schema(load, monkeypatch, name):
    for variable in re.findall(r"\$\{(\w+)\}", EXAMPLES[name]):
        monkeypatch.setenv(variable, "a long secret")
    config = load(EXAMPLES[name])
    assert bool(config.outputs) == (name != "lprd")
    jsonschema.validate(yaml.safe_load(EXAMPLES[name]), json_schema())


@pytest.mark.parametrize("mistake", [{"regoin": "eu"}, {"store": {"keep_reads": 7}}, {"outputs": [{"type": "fax"}]}])
def test_the_schema_marks_mistakes(mistake):
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"cameras": [{"name": 1, "source": "a.mp4"}]} | mistake, json_schema())


def test_the_published_schema_is_current():
    def described(schema):
        # The rest of the output varies with pydantic's version.
        sections = [schema, *schema["$defs"].values()]
        return [{key: (v["description"], v.get("default")) for key, v in s["properties"].items()} for s in sections]

    published = json.loads((ROOT / "configs" / "lprd.schema.json").read_text())
    assert described(published) == described(json_schema()), "run `make schema`"


def test_every_setting_is_described():
    assert [name for name, field in all_fields() if not field.description] == []
