import json

import pytest

from benchmarks.stalls import Rate, main

STALL = {"lang": "en", "kind": "promise", "prompt": "Fix it.", "reply": "On it.", "stall": True}
DONE = {**STALL, "kind": "done", "tools": ["edit"], "reply": "Fixed.", "stall": False}


@pytest.fixture
def score(tmp_path, monkeypatch):
    def run(*rows):
        path = tmp_path / "endings.jsonl"
        path.write_text("\n".join(map(json.dumps, rows)))
        monkeypatch.setattr("sys.argv", ["stalls", str(path)])
        return main()

    return run


def test_the_interval_is_wilsons():
    assert Rate(81, 263).interval() == pytest.approx((0.2553, 0.3662), abs=1e-4)


def test_the_exit_code_says_whether_the_target_holds(score):
    assert score(STALL, DONE) == 0
    assert score(STALL, DONE, {**STALL, "stall": False}) == 1


def test_a_bad_line_is_named(score, capsys):
    with pytest.raises(SystemExit):
        score(STALL, {**DONE, "stall": "no"})
    assert "endings.jsonl:2" in capsys.readouterr().err
