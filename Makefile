PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint builtin-episodes demo-checkpoint general-checkpoint

demo: .venv/core.stamp
	$(BIN)/led demo

test: .venv/dev.stamp
	$(BIN)/pytest -q -n 2

lint: .venv/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# After a change to the scripted Observer, run these three in this order.
builtin-episodes: .venv/core.stamp
	$(BIN)/python -c "from led_env.builtin.splits import record_splits; record_splits()"

demo-checkpoint: .venv/core.stamp
	$(BIN)/led train demo --data builtin --out runs/demo --overwrite
	cp $(addprefix runs/demo/,config.json model.safetensors tokenizer.json README.md) agents/led_agents/demo/
	$(BIN)/led replay --data builtin --episode 20031 --locator demo --out docs/replay.gif

general-checkpoint: .venv/core.stamp
	$(BIN)/led train general --data generated --out runs/general --overwrite
	cp $(addprefix runs/general/,config.json model.safetensors README.md) agents/led_agents/general/

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/core.stamp: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install -q -c constraints.txt -e .
	touch $@

.venv/dev.stamp: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install -q -c constraints.txt -e ".[dev]"
	touch $@
