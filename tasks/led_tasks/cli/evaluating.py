"""The work of `led eval`: check the options, load the Locators, play, and write the files."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from led_agents import ChatLocator
from led_env import Split, load_split
from led_env.files import is_stream, require_writable
from led_tasks.cli import options
from led_tasks.cli.locators import LocatorOptions
from led_tasks.cli.paths import recheck
from led_tasks.console import is_main_process, note
from led_tasks.evaluation.identity import data_digest, lasting_name
from led_tasks.evaluation.journal import Journal
from led_tasks.evaluation.outputs import RunName, output_files, require_apart
from led_tasks.evaluation.playing import Execution
from led_tasks.evaluation.plots import check_plot_path, plot_stopping
from led_tasks.evaluation.predictions import write_predictions
from led_tasks.evaluation.results import write_results
from led_tasks.evaluation.rounds import require_stoppable, stopping_curves
from led_tasks.evaluation.runs import Run, run_locator
from led_tasks.processes import join

_OUTPUTS = ("results", "predictions", "report", "stopping_plot")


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
    known_floor: bool
    allow_seen_houses: bool
    workers: int
    loading: LocatorOptions

    def __post_init__(self) -> None:
        self.splits = self._load_splits()
        runs = [(name, split) for split in self.splits for name in dict.fromkeys(self.names)]
        self.files = {output: output_files(getattr(self, output), runs) for output in _OUTPUTS}
        self._check_files()
        join(self.loading.device)
        self.locators = self.loading.load_all(self.names)
        for locator in self.locators.values():
            if isinstance(locator, ChatLocator):
                locator.live = False  # a recorded dialog cannot answer
        for name, split in runs:
            self.loading.check_houses(name, self.locators[name], self.splits[split].houses, self.allow_seen_houses)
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

    def _journal(self) -> Journal | None:
        first = next(iter(self.files["results"]), None)
        if first is None or is_stream(first):
            return None
        identity = self.loading.identity(self.locators) | {
            "the data": [data_digest(split.houses, split.episodes) for split in self.splits.values()],
            "the protocol": [self.early, self.loading.stop_within, self.known_floor],
        }
        return Journal(first, identity)

    def _run(self, name: str, split: Split, journal: Journal | None) -> Run:
        run = run_locator(
            name,
            self.locators[name],
            split,
            early=self.early or self.loading.stop_within is not None,
            known_floor=self.known_floor,
            keep_beliefs=bool(self.report),
            per_round=self.per_round or bool(self.stopping_plot),
            allow_seen_houses=self.allow_seen_houses,
            workers=self.workers,
            execution=Execution(journal, f"{lasting_name(name)} on {split.name}", across_processes=True),
        )
        if self.loading.shortlist and (size := self.loading.shortlist_size) and not self.known_floor:
            for result in run.results:
                if result.true_rank is not None:  # a checkpoint gives no probability to the nodes off its shortlist
                    result.shortlisted = result.true_rank <= size
        if self.houses:
            run.notes.append(options.CHOSEN_HOUSES)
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
