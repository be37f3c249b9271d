"""The source stays easy to find one's way in."""

import collections
import graphlib
import re

from harness import PROJECT

SOURCES = {path.relative_to(PROJECT / top): path.read_text()
           for top in ("lib", "daemon") for path in (PROJECT / top).rglob("*.[ch]")}


def test_no_modules_include_each_other_in_a_circle():
    """A module is a .c file together with the header of its name."""
    uses = collections.defaultdict(set)
    for path, text in SOURCES.items():
        module = str(path.with_suffix(""))
        uses[module] |= set(re.findall(r'(?m)^#include "(.*)\.h"', text)) - {module}
    assert "model/feed" in uses["spool/spool"]
    graphlib.TopologicalSorter(uses).prepare()


def test_no_type_name_is_defined_twice():
    closing, function = r"\} ([A-Z]\w+);", r"typedef .*?\(\*(\w+)\)\("
    plain = r"typedef [^{(\n]*?(\w+)[;(]"
    places = collections.defaultdict(set)
    for path, text in SOURCES.items():
        for groups in re.findall(rf"(?m)^(?:{closing}|{function}|{plain})", text):
            places["".join(groups)].add(str(path))
    assert places["Feed"] == {"model/feed.h"}
    assert {name: paths for name, paths in places.items() if len(paths) > 1} == {}
