import json

import numpy as np
import pytest


@pytest.mark.parametrize("options", [("--locator", "random"), ("--locator", "demo", "--stop-within", 5)])
def test_a_reports_replays_end_at_the_guess_that_was_scored(led, data, tmp_path, options):
    figures = led.json("eval", "--data", data, *options, "--report", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    episodes = json.JSONDecoder().raw_decode(page, page.index('{"houses":'))[0]["episodes"]
    assert np.mean([len(episode["rounds"]) for episode in episodes]) == pytest.approx(figures["rounds"])
    assert all(episode["rounds"][-1]["error"] == pytest.approx(episode["error"]) for episode in episodes)
