import hashlib
import io
import json
import zipfile
from dataclasses import replace
from datetime import timedelta

import pytest

from lprd.hub import history, partitions
from lprd.hub.database import connect
from lprd.store import searchable
from lprd.store.circle import Circle
from tests.clocks import FakeClock
from tests.events import DAY, NOON, make_alert, make_hit, make_read, running, save, texts
from tests.hub.rig import Rig, at

MARKUP = "<img src=x onerror=alert(1)>'; DROP TABLE passes; --%s"


def minutes(count):
    return NOON + timedelta(minutes=count)


@pytest.mark.parametrize("recent", [1, 2, 100])
def test_a_search_finds_the_same_at_the_hub_as_on_a_unit(rig, tmp_path, monkeypatch, recent):
    monkeypatch.setattr(history, "RECENT_PASSES", recent)
    monkeypatch.setattr(searchable, "PAGE_ROWS", 2)
    events = [
        at(make_read("7ABC123", minutes(1), state="CA", colour="red"), 37.77, -122.42),
        at(make_read("7ABO125", minutes(2), unit="car-13", camera="rear"), 37.774, -122.42),
        at(make_read("XABC12", minutes(2), colour="grey"), 37.774, -122.415),
        make_alert("8KLM45", seen=minutes(3), hits=(make_hit("8KLN45", "possible"), make_hit("8KLM46", "possible"))),
        replace(make_read("SLOW25", minutes(9)), first_seen=minutes(0)),
    ]
    rig.send(*events)
    questions = [
        *({"plate": plate} for plate in (None, "abc", "7ab0", "7AB?12", "*25", "8*", "KLN", "A", "1%2_3", "45?8")),
        *({"plate": "2", "until": minutes(3)}, {"plate": "5", "since": minutes(2)}),
        *({"plate": plate, "whole": True} for plate in ("7abc 123", "ABC", "8KLN45")),
        *({"unit": "car-13"}, {"camera": "rear"}, {"camera": MARKUP}, {"state": "California"}, {"colour": "silver"}),
        *({"since": minutes(2), "until": minutes(3)}, {"hits_only": True}, {"judged_only": True}),
        *({"near": Circle(37.77, -122.42, metres)} for metres in (440, 450, 620, 630)),
    ]
    with running(tmp_path, FakeClock()) as store:
        save(store, *events)
        for question in questions:
            assert rig.texts(**question) == texts(store, **question), question
    assert [len(rig.texts(**question)) for question in questions[-4:]] == [1, 2, 2, 3]


def test_events_searches_the_fleet_but_only_with_a_purpose(rig, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("SUDO_USER", "ann")
    rig.send(at(make_read("7ABC123"), 37.77, -122.42), make_read("7ABC124", unit="car-13"))
    events = ("events", "--config", rig.config_file(tmp_path))
    refused = cli(*events, "ABC", "--purpose", " - ")
    assert (refused.status, refused.stdout, "a purpose is needed" in refused.stderr) == (1, "", True)
    assert cli(*events, "ABC", "--unit", "car-13", "--purpose", "case 1").stdout.splitlines()[1].startswith("car-13")
    found = cli(*events, "--near", "37.77,-122.42,50", "--json", "--pictures", tmp_path / "p", "--purpose", "case 2")
    assert [record["text"] for record in found.records] == ["7ABC123"]
    assert len(list((tmp_path / "p").iterdir())) == 2
    assert [(each["user"], each["query"], each["purpose"]) for each in cli(*events, "--audit", "--json").records][
        :2
    ] == [
        ("ann (command line)", "plate ABC; unit car-13", "case 1"),
        ("ann (command line)", "within 50 m of 37.77, -122.42", "case 2"),
    ]


def test_reads_expire_after_a_week_unless_a_case_holds_them_and_hits_after_a_year(rig):
    held = rig.send(make_alert("HIT1", seen=minutes(1)), make_read("GONE1"), make_read("HELD1"))
    assert rig.person("investigator").call("cases/hold", case="26-1", passes=[held.id, "?"], purpose="x") == {"held": 1}

    def after(days):
        rig.later = days * DAY
        rig.hub.run_periodic_tasks()
        return sorted(rig.texts()), sorted(row["plate"] for row in rig.sql("SELECT plate FROM passes"))

    assert after(6.99)[0] == ["GONE1", "HELD1", "HIT1"]
    assert after(7.01)[0] == ["HELD1", "HIT1"]
    assert after(8.01) == (["HELD1", "HIT1"],) * 2
    with connect(rig.urls.hub) as connection:
        assert partitions.periods(connection) == []
    assert after(366) == (["HELD1"],) * 2
    rig.person("investigator").call("cases/release", case="26-1", purpose="closed")
    assert after(366) == ([], [])
    assert rig.hub.problems() == []


def test_with_keep_reads_at_0_only_hits_are_stored(urls, broker):
    with Rig(urls, broker, store={"keep_reads": "0"}) as rig:
        rig.send(make_read("READ1"), make_alert("HIT1"))
        assert rig.sql("SELECT plate FROM passes") == [{"plate": "HIT1"}]


def test_erasing_takes_one_plate_but_not_what_a_case_holds(rig):
    near = make_alert("7ABC128", hits=(make_hit("7ABC123", "possible"),))
    held = rig.send(make_read("7ABC123"), near, make_read("7ABC1234"), make_read("7ABC123", minutes(1)))
    rig.person("investigator").call("cases/hold", case="26-1", passes=[held.id], purpose="x")
    administrator = rig.person("administrator")
    for body in ({"plate": "7ABC123"}, {"plate": "7ABC*", "purpose": "x"}, {"plate": "", "purpose": "x"}):
        assert administrator.ask("erase", **body).status_code == 400
    assert administrator.call("erase", plate="7abc-123", purpose="order 5") == {"erased": 2, "held_by": ["26-1"]}
    assert rig.texts() == ["7ABC123", "7ABC1234"]
    assert rig.audit("administrator") == [("erase", "whole plate 7abc-123: 2 erased, 1 held", "order 5")]


def test_a_case_export_has_a_report_with_text_as_text_and_hashes_that_the_audit_log_vouches_for(rig):
    event = rig.send(make_alert(id=f"../{MARKUP}", camera=MARKUP, hits=(make_hit(reason=MARKUP, action="silent"),)))
    investigator = rig.person("investigator")
    investigator.call("cases/hold", case=MARKUP, passes=[event.id], purpose="x")
    assert investigator.ask("cases/export", case=MARKUP).status_code == 400
    archive = zipfile.ZipFile(io.BytesIO(investigator.ask("cases/export", case=MARKUP, purpose=MARKUP).content))
    files = {name.removeprefix("lprd-case/"): archive.read(name) for name in archive.namelist()}
    sums = files.pop("SHA256SUMS")
    hashes = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    assert sums.decode().splitlines() == [f"{digest}  {name}" for name, digest in hashes.items()]
    assert rig.audit("investigator")[-1][1].endswith(hashlib.sha256(sums).hexdigest())
    assert [content for name, content in files.items() if name.endswith(".jpg")] == [event.crop_jpeg, event.frame_jpeg]
    assert not any("../" in name for name in files)
    report = files["report.html"].decode()
    assert "<img src=x" not in report
    assert report.count("&lt;img src=x") == 6
    assert json.loads(files["passes.jsonl"])["hits"][0]["action"] == "silent"
