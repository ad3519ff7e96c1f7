"""`led compare`."""

from pathlib import Path

from click import BadParameter, argument, command, option

from led_tasks.cli import evaluate, options


@command()
@argument("files", nargs=-1, required=True, metavar="[NAME=]FILE...")
@options.data
@option(
    "--split", multiple=True, help=f"{options.SPLIT_HELP} May be repeated. The default is the files', or valUnseen."
)
@options.houses
@evaluate.by
@option("--common", is_flag=True, help="Compare on the episodes that every file has.")
@options.output("--report", "Write a web page that shows where they differ.")
@evaluate.format
@options.as_json
def compare(
    files: tuple[str, ...],
    data: str,
    split: tuple[str, ...],
    houses: list[str] | None,
    by: tuple[str, ...],
    common: bool,
    report: Path | None,
    format: str,
    as_json: bool,
) -> None:
    """Compare saved results with the first, without playing again.

    Each FILE is from `led eval --results`, or holds predictions in the test server's format.
    Files that share a NAME are seeds of one Locator.
    """
    from led_env import load_split
    from led_tasks.cli.paths import recheck
    from led_tasks.evaluation import comparing
    from led_tasks.evaluation.outputs import output_files, require_apart
    from led_tasks.evaluation.saved import load_runs, read_entries, splits_named

    format = evaluate.check_layout(by, format, as_json)
    named = list(map(_name_and_path, files))
    entries = read_entries(named)
    with evaluate.naming_default_data(data):
        loaded = (load_split(data, name, houses) for name in split or splits_named(entries))
        splits = {found.name: found for found in loaded}
        runs = load_runs(entries, list(splits.values()), common, part=houses is not None)
    for run in runs if houses else ():
        run.notes.append(options.CHOSEN_HOUSES)
    reports = output_files(report, [("compared", name) for name in splits])
    require_apart("--report", reports)
    recheck(files=[path for _, path in named], report=list(reports))
    for path, ((_, name),) in reports.items():
        from led_tasks.replay.report import write_report

        write_report(path, splits[name], [run for run in runs if run.split == name])
    evaluate.show(comparing.compare(runs, by), format)


def _name_and_path(text: str) -> tuple[str | None, Path]:
    name, equals, path = text.partition("=")
    if not equals or Path(text).expanduser().exists():  # such as lr=0.1/results.jsonl
        return None, Path(text).expanduser()
    if not path:
        raise BadParameter(f"{text!r} names no file after the =")
    return name or None, Path(path).expanduser()
