import pickle
import time
import traceback
from concurrent.futures import ThreadPoolExecutor

import pytest

from chat_server import KEY, endpoint
from led_agents import OpenAIChat, load_locator, load_observer
from led_agents.chat import EndpointError
from led_env import InputError
from led_env.observers import View


def says(text):
    return [{"role": "user", "content": text}]


def in_turn(*answers):
    waiting = iter(answers)
    return lambda body: next(waiting)


@pytest.fixture
def server(monkeypatch, tmp_path):
    with endpoint(monkeypatch, tmp_path) as running:
        yield running


def test_a_request_has_the_key_the_model_and_the_settings(server):
    chat = OpenAIChat.from_url("openai://team/model:7b?max_tokens=9&reasoning_effort=low&retries=0")
    assert chat(says("Hello")) == "GUESS: 1" and server.keys == {f"Bearer {KEY}"}
    settings = {"temperature": 0, "max_tokens": 9, "reasoning_effort": "low"}
    assert server.requests == [{"model": "team/model:7b", "messages": says("Hello"), **settings}]
    assert chat.counts == {"calls": 1, "prompt tokens": 100, "completion tokens": 7}
    OpenAIChat.from_url("openai://m?temperature=null")(says("Hello"))
    assert "temperature" not in server.requests[1]


def test_rate_limits_and_server_errors_are_retried_and_counted(server):
    server.answer, chat = in_turn(429, 500, 503, "At last"), OpenAIChat("m")
    assert chat(says("Hello")) == "At last" and (chat.counts["calls"], chat.counts["retries"]) == (4, 3)


def test_a_time_out_is_retried(server):
    server.answer = lambda body: time.sleep(2) if len(server.requests) == 1 else "In time"
    assert OpenAIChat("m", timeout=0.5)(says("Hello")) == "In time"
    server.answer = lambda body: time.sleep(2)
    with pytest.raises(EndpointError, match=r"no answer within 0\.05 s"):
        OpenAIChat("m", timeout=0.05, retries=0)(says("Again"))


@pytest.mark.parametrize(
    ("answer", "calls", "cause"),
    [(429, 3, "HTTP 429"), (401, 1, "check OPENAI_API_KEY"), (404, 1, "ends in /v1"), (400, 1, "fits the model"),
     (b"<html>", 1, "not a chat completion: <html>"), (b'{"choices": []}', 1, "not a chat completion")],
)  # fmt: skip
def test_a_failure_names_its_cause_hides_the_key_and_is_not_cached(server, answer, calls, cause):
    server.answer, chat = lambda body: answer, OpenAIChat("m", retries=2)
    with pytest.raises(EndpointError, match=cause) as failure:
        chat(says("Hello"))
    assert len(server.requests) == calls and KEY not in "".join(traceback.format_exception(failure.value))
    server.answer = lambda body: "Mended"
    assert chat(says("Hello")) == "Mended"


def test_a_reply_without_text_is_empty(server):
    server.answer = lambda body: None
    assert OpenAIChat("m")(says("Hello")) == ""


def test_replies_are_cached_by_endpoint_model_settings_and_prompt(server):
    again = OpenAIChat("m", retries=1)
    for chat in (OpenAIChat("m"), again):
        assert chat(says("Hello")) == "GUESS: 1"
    assert len(server.requests) == 1 and again.counts == {"cached replies": 1}
    again(says("Goodbye"))
    for url in ("other", "m?max_tokens=5", f"m?base_url={server.url}/elsewhere", "m?cache=false"):
        OpenAIChat.from_url(url)(says("Hello"))
    assert len(server.requests) == 6


def test_a_damaged_entry_is_asked_for_again(server, tmp_path):
    OpenAIChat("m")(says("Hello"))
    (entry,) = tmp_path.rglob("*.json")
    entry.write_text("{")
    assert OpenAIChat("m")(says("Hello")) == "GUESS: 1" and len(server.requests) == 2


def test_the_same_request_from_two_threads_is_paid_for_once(server):
    server.answer = lambda body: time.sleep(0.1) or "Once"
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(OpenAIChat("m"), [says("Hello")] * 4)) == {"Once"}
    assert len(server.requests) == 1


def test_no_secret_reaches_a_file_a_description_or_a_pickle(server, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url.replace("//", "//me:hunter2@"))
    server.answer, locator = lambda body: f"Your key is {KEY}", load_locator("openai://m?max_tokens=3")
    shown = [locator.chat(says("Hello")), locator.description, *(file.read_text() for file in tmp_path.rglob("*.json"))]
    assert len(shown) == 3 and not any(KEY in text or "hunter2" in text for text in shown)
    pickled = pickle.dumps(locator)
    assert KEY.encode() not in pickled and b"hunter2" not in pickled
    assert pickle.loads(pickled).chat.description == locator.chat.description


@pytest.mark.parametrize(
    ("url", "cause"),
    [("openai://", "name the model"), ("openai://m?max_token=3", "unknown setting 'max_token'"),
     ("openai://m?retries=many", "retries"), ("openai://m?timeout=0", "timeout above 0"),
     ("openai://m?stream=true", "unknown setting"), ("openai://m?model=n", "unknown setting")],
)  # fmt: skip
def test_bad_names_are_refused(server, url, cause):
    with pytest.raises(InputError, match=cause):
        load_locator(url)


def test_a_key_is_needed_only_for_openai_itself(server, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    assert OpenAIChat("m")(says("Hello")) == "GUESS: 1"
    monkeypatch.delenv("OPENAI_BASE_URL")
    with pytest.raises(InputError, match="set OPENAI_API_KEY"):
        OpenAIChat("m")


def test_the_example_plays_both_roles(server, example):
    server.answer = lambda body: "SAY: Here." if "You are the Observer" in str(body) else "ASK: Where?\nGUESS"
    assert "Locator: Where?\nObserver: Here.\nNo guess was made." in example("chat_model.py", "openai://m")


def test_an_observer_by_name(server):
    server.answer = lambda body: "SAY: In the hall."
    observer = load_observer("openai://m?pictures=false")
    assert observer.act(("Where?",), View()) == "In the hall." and not observer.pictures
    assert observer.name.startswith("m at http://127.0.0.1") and observer.counts["prompt tokens"] == 100
