PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint demo-checkpoint

demo: .venv/core.stamp
	$(BIN)/led demo

test: .venv/dev.stamp
	$(BIN)/pytest -q -n 2

lint: .venv/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# Remakes the shipped Locator, and the README's picture of it.
demo-checkpoint: .venv/core.stamp
	$(BIN)/led train demo --data builtin --out runs/demo --overwrite
	cp runs/demo/config.json runs/demo/model.safetensors runs/demo/tokenizer.json agents/led_agents/demo/
	$(BIN)/led replay --data builtin --episode 20031 --locator demo --out docs/replay.gif

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/core.stamp: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install -q -c constraints.txt -e .
	touch $@

.venv/dev.stamp: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install -q -c constraints.txt -e ".[dev]"
	touch $@
