"""Which of each format's operators the tests have run so far."""

from collections import defaultdict

from support.command import thimble_json

_covered = defaultdict(set)


def record(source_format, operators):
    _covered[source_format].update(operators)


def untested(source_format):
    """The mappings that no test has run. Call it from a test marked `after_folder`."""
    return sorted(set(thimble_json("operators")[source_format]) - _covered[source_format])
