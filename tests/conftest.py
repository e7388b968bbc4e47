from itertools import groupby, pairwise
from pathlib import Path

import pytest


def pytest_addoption(parser):
    parser.addoption(
        "--version-dependent",
        action="store_true",
        help="run only the tests marked `every_version`, for an emulated Blender",
    )
    parser.addoption("--share", type=Path, metavar="FOLDER", help="run only the files that no other run has taken here")


def pytest_runtestloop(session):
    folder = session.config.getoption("--share")
    if not folder or session.testsfailed:
        return None
    files = {path: list(items) for path, items in groupby(session.items, lambda item: item.nodeid.partition("::")[0])}
    # Those that start programs are the slowest, and would leave one core idle at the end.
    for path, items in sorted(files.items(), key=lambda file: not file[1][-1].get_closest_marker("program")):
        try:
            (folder / path).mkdir(parents=True)
        except FileExistsError:
            continue
        for item, following in pairwise([*items, None]):
            item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
    return True


def pytest_collection_modifyitems(config, items):
    if config.getoption("--version-dependent"):
        last = {item.function: item for item in items}
        marks = {item: item.get_closest_marker("every_version") for item in items}
        kept = [
            item
            for item, mark in marks.items()
            if mark and (mark.kwargs.get("all_cases") or last[item.function] is item)
        ]
        config.hook.pytest_deselected(items=[item for item in items if item not in kept])
        items[:] = kept


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _failed_if_skipped((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _failed_if_skipped((yield))


def _failed_if_skipped(report):
    """A test that did not run must not look like one that passed."""
    if report.skipped:
        report.outcome, report.longrepr = "failed", f"A skipped test is a failure: {report.longrepr}"
    return report


@pytest.fixture
def scene():
    """An empty scene at 24 fps, with the add-on enabled."""
    import bpy

    import lipsync_addon
    from lipsync_addon.blender.storage import registration

    bpy.ops.wm.read_homefile(use_empty=True)
    registration.unregister()
    lipsync_addon.register()
    yield bpy.context.scene
    lipsync_addon.unregister()
