"""The work of `led eval`: check the options, load the Locators, play, and write the files."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from led_agents import ChatLocator, load_locator
from led_agents.loading import CHECKPOINT, KEYWORDS, kind_of, needs_network
from led_agents.locators.contract import BaseLocator
from led_agents.locators.wrapping import wrap_locator
from led_env import InputError, Split, load_split
from led_env.files import is_stream, read_bytes, require_writable
from led_tasks.cli import options
from led_tasks.cli.paths import recheck
from led_tasks.console import is_main_process, note
from led_tasks.evaluation.identity import data_digest, folder_digest, locator_digest
from led_tasks.evaluation.journal import Journal
from led_tasks.evaluation.outputs import RunName, output_files, require_apart
from led_tasks.evaluation.playing import Execution
from led_tasks.evaluation.plots import check_plot_path, plot_stopping
from led_tasks.evaluation.predictions import write_predictions
from led_tasks.evaluation.results import write_results
from led_tasks.evaluation.rounds import require_stoppable, stopping_curves
from led_tasks.evaluation.runs import Run, run_locator
from led_tasks.evaluation.seen import check_houses
from led_tasks.processes import join

_OUTPUTS = ("results", "predictions", "report", "stopping_plot")
_ALSO_FOR_SHORTLIST = ("network", "meshes")


@dataclass
class EvalJob:
    """The options of `led eval`, under their names. Making one refuses all that it can before any episode is played."""

    names: Sequence[str]
    data: str
    split: Sequence[str]
    houses: list[str] | None
    predictions: Path | None
    results: Path | None
    report: Path | None
    stopping_plot: Path | None
    per_round: bool
    early: bool
    stop_within: float | None
    known_floor: bool
    allow_seen_houses: bool
    shortlist: str | None
    shortlist_size: int
    prompt: Path | None
    caption_budget: int | None
    workers: int
    network: str | None
    features: Path | None
    meshes: Path | None
    device: str | None
    precision: str
    compile: bool
    seed: int

    def __post_init__(self) -> None:
        self._refuse_unused_options()
        self.splits = self._load_splits()
        runs = [(name, split) for split in self.splits for name in dict.fromkeys(self.names)]
        self.files = {output: output_files(getattr(self, output), runs) for output in _OUTPUTS}
        self._check_files()
        join(self.device)
        first = self._load(self.shortlist, _ALSO_FOR_SHORTLIST) if self.shortlist else None
        self.locators = {
            name: wrap_locator(self._load(name), first, self.shortlist_size, self.stop_within)
            for name in dict.fromkeys(self.names)
        }
        for name, split in runs:
            if first is not None:
                check_houses(str(self.shortlist), first, self.splits[split].houses, self.allow_seen_houses)
            check_houses(name, self.locators[name], self.splits[split].houses, self.allow_seen_houses)
            if self.stopping_plot:
                require_stoppable(self.locators[name], self.splits[split])
            if self.known_floor:
                self.splits[split].require_labels("a known floor")

    def run(self) -> list[Run]:
        """Play every Locator on every split, and write the results."""
        journal = self._journal()
        try:
            runs = [self._run(name, split, journal) for split in self.splits.values() for name in self.locators]
            for path, chosen in self._runs_of("results", runs).items():
                write_results(path, chosen)
        except BaseException:
            if journal and journal.path.exists():
                note(f"the finished episodes are kept in {journal.path}; repeat the command to resume")
            raise
        if journal and is_main_process():
            journal.remove()
        return runs

    def write_other_files(self, runs: Sequence[Run]) -> None:
        for path, (run,) in self._runs_of("stopping_plot", runs).items():
            plot_stopping(path, run.details["stopping"], f"{Path(run.locator).name}, {run.split}")
        for path, chosen in self._runs_of("report", runs).items():
            from led_tasks.replay.report import write_report

            write_report(path, self.splits[chosen[0].split], chosen, self.locators)
        for path, (run,) in self._runs_of("predictions", runs).items():  # last, since a forfeit makes it fail
            write_predictions(path, run.results)

    def _refuse_unused_options(self) -> None:
        kinds = {kind_of(name) for name in self.names}
        with_shortlist = kinds | ({kind_of(self.shortlist)} if self.shortlist else set())
        for keyword, kind in KEYWORDS.items():
            if kind not in (with_shortlist if keyword in _ALSO_FOR_SHORTLIST else kinds):
                options.refuse_unused(f"--{keyword.replace('_', '-')}", when=f"unless a --locator is {kind}")
        if CHECKPOINT not in with_shortlist and self.device != "cpu":
            options.refuse_unused("--device", when="unless a --locator is a checkpoint")
        if not self.shortlist:
            options.refuse_unused("--shortlist-size", when="without --shortlist")
        everyone = [*self.names, *filter(None, [self.shortlist])]
        if self.network and not any(map(needs_network, everyone)):
            options.refuse_unused("--network", when="unless a checkpoint was trained with a network of your own")

    def _load_splits(self) -> dict[str, Split]:
        loaded = {(split := load_split(self.data, name, self.houses)).origin: split for name in self.split}
        names = [split.name for split in loaded.values()]
        distinct = [
            split if names.count(split.name) == 1 else replace(split, name=origin) for origin, split in loaded.items()
        ]
        return {split.name: split for split in distinct}

    def _check_files(self) -> None:
        require_apart("--predictions", self.files["predictions"])
        require_apart("--stopping-plot", self.files["stopping_plot"])
        require_apart("--report", self.files["report"], locators=False)
        paths = {output: list(files) for output, files in self.files.items()}
        paths["results"] += [Journal.path_for(path) for path in paths["results"][:1]]
        recheck(**paths)
        for files in self.files.values():
            for path in files:
                require_writable(path)
        for path in paths["stopping_plot"]:
            check_plot_path(path)
        for path in paths["report"]:
            from led_tasks.replay.report import check_report_path

            check_report_path(path)

    def _load(self, name: str, offered: Iterable[str] = KEYWORDS) -> BaseLocator:
        """The Locator, given those of the options that act on it."""
        keywords = {key: getattr(self, key) for key in offered if KEYWORDS[key] == kind_of(name)}
        if not (self.network and needs_network(name)):
            keywords.pop("network", None)
        if keywords.get("prompt"):
            keywords["prompt"] = read_prompt(keywords["prompt"])
        locator = load_locator(name, device=self.device, seed=self.seed, **keywords)
        if isinstance(locator, ChatLocator):
            locator.live = False  # a recorded dialog cannot answer
        return locator

    def _journal(self) -> Journal | None:
        first = next(iter(self.files["results"]), None)
        if first is None or is_stream(first):
            return None
        identity = {
            "the Locator": [locator_digest(name, locator) for name, locator in self.locators.items()],
            "the shortlist": self.shortlist and [locator_digest(self.shortlist), self.shortlist_size],
            "the network": self.network and locator_digest(self.network),
            "the data": [data_digest(split.houses, split.episodes) for split in self.splits.values()],
            "the protocol": [self.early, self.stop_within, self.known_floor],
            "the features": [folder_digest(folder) for folder in (self.features, self.meshes) if folder],
            "the precision": self.precision,
            "the seed": self.seed,
        }
        return Journal(first, identity)

    def _run(self, name: str, split: Split, journal: Journal | None) -> Run:
        run = run_locator(
            name,
            self.locators[name],
            split,
            early=self.early or self.stop_within is not None,
            known_floor=self.known_floor,
            keep_beliefs=bool(self.report),
            per_round=self.per_round or bool(self.stopping_plot),
            allow_seen_houses=self.allow_seen_houses,
            workers=self.workers,
            execution=Execution(journal, f"{name} on {split.name}", across_processes=True),
        )
        if self.shortlist and not self.known_floor:
            for result in run.results:
                if result.true_rank is not None:  # a checkpoint gives no probability to the nodes off its shortlist
                    result.shortlisted = result.true_rank <= self.shortlist_size
        if self.stopping_plot and run.rounds:
            run.details["stopping"] = stopping_curves(run.rounds)
        if not self.per_round:
            run.details.pop("per_round", None)
        return run

    def _runs_of(self, output: str, runs: Sequence[Run]) -> dict[Path, list[Run]]:
        """The files of one output that this process must write, each with its runs."""
        by_name: dict[RunName, Run] = {(run.locator, run.split): run for run in runs}
        files = self.files[output] if is_main_process() else {}
        return {path: [by_name[name] for name in names] for path, names in files.items()}


def read_prompt(path: Path) -> str:
    try:
        return "\n".join(read_bytes(path).decode("utf-8-sig").splitlines())
    except UnicodeError:
        raise InputError(f"{path}: not text in UTF-8; save it again in that encoding") from None
