import pytest

from lprd.config.loader import load_config
from lprd.errors import LprdError


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("outputs: [{type: webhook, url: 'mqtt://u:SECRET@host'}]", "must start with http"),
        ("outputs: [{type: webhook, url: 'http://host', ca_file: ca.pem}]", "must start with https"),
        ("outputs: [{type: webhook, url: 'https://host', key_file: key.pem}]", "needs cert_file"),
        ("outputs: [{type: webhook, url: 'http://host', camera_ids: {front: 1}}]", "alprd"),
        ("outputs: [{type: webhook, url: 'http://host', headers: {'X Key': SECRET}}]", "one word"),
        ("outputs: [{type: webhook, url: 'http://host', read_pictures: true}]", "send: all"),
        ("outputs: [{type: mqtt, url: 'mqtt://host/SECRET'}]", "topic"),
        ("outputs: [{type: mqtt, url: 'mqtt://host', topic: 'cars/#'}]", "no #"),
        ("outputs: [{type: file, path: a}, {type: file, path: ./a}]", "two outputs have the file"),
        ("outputs: [{type: file, path: a, name: x}, {type: file, path: b, name: x}]", "two outputs have the name x"),
        ("outputs: [{type: file, path: a, send: all}]\nstore: {keep_reads: 0}", "keep_reads is 0"),
    ],
)
def test_a_setting_that_cannot_work_is_refused(tmp_path, settings, cause):
    path = tmp_path / "lprd.yaml"
    path.write_text(f"cameras: [{{name: front, source: /dev/video0}}]\n{settings}\n")
    with pytest.raises(LprdError, match=cause) as raised:
        load_config(path)
    assert "SECRET" not in str(raised.value)
