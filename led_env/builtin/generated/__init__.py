"""Lifelike generated buildings and dialogs: the training data of the Locator `general`.

`plan`, `furnishing` and `scene` make a building from the vocabulary in `kinds`, `things` and `looks`.
`captioner` and `speaker` then describe it independently, as a captioning model and a person would.
"""

from led_env.builtin.generated.source import Generated

__all__ = ["Generated"]
