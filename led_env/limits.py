"""Sizes above which input is refused. Each is far above anything in Matterport3D or WAY."""

MAX_JSON_BYTES = 1 << 30
MAX_NODES = 10_000  # a house keeps all its pairwise distances: 800 MB at this size
MAX_HOUSES = 65_536  # in one environment
MAX_ROUNDS = 500
MAX_DIALOG_CHARACTERS = 100_000
