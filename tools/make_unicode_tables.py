"""Prints src/import/common/unicode_tables.inc from this Python's copy of the Unicode Character Database."""

import sys
import textwrap
import unicodedata
from collections.abc import Callable, Iterable
from itertools import groupby

CHARACTERS = [chr(code) for code in range(sys.maxunicode + 1)]
SIGMA, FINAL_SIGMA = "\u03a3", "\u03c2"


def casing(character: str) -> int:
    """Python has no other way to ask for the properties Cased and Case_Ignorable."""
    if (character + SIGMA).lower().endswith(FINAL_SIGMA):
        return 1
    return 2 if ("A" + character + SIGMA).lower().endswith(FINAL_SIGMA) else 0


def property_runs() -> Iterable[str]:
    for (category, case), run in groupby(CHARACTERS, lambda one: (unicodedata.category(one), casing(one))):
        yield f'{{{ord(next(run))},"{category}",{case}}}'


def case_runs(convert: Callable[[str], str]) -> Iterable[str]:
    runs: list[tuple[list[int], tuple[int, ...]]] = []
    for character in CHARACTERS:
        code = ord(character)
        first, *rest = map(ord, convert(character))
        if first == code:
            continue
        change = (first - code, *rest, 0, 0)[:3]
        codes = runs[-1][0] if runs and runs[-1][1] == change else []
        if len(codes) == 1 or (codes and code - codes[-1] == codes[1] - codes[0]):
            codes.append(code)
        else:
            runs.append(([code], change))
    for codes, change in runs:
        step = codes[1] - codes[0] if len(codes) > 1 else 1
        yield "{" + ",".join(map(str, (codes[0], codes[-1], step, *change))) + "}"


def print_table(declaration: str, entries: Iterable[str]) -> None:
    print(f"constexpr {declaration}[] = {{\n{textwrap.fill(', '.join(entries), 120)}}};")


if __name__ == "__main__":
    print(f"// From the Unicode Character Database {unicodedata.unidata_version}, by tools/make_unicode_tables.py.")
    print_table("PropertyRun kProperties", property_runs())
    print_table("CaseRun kToLower", case_runs(str.lower))
    print_table("CaseRun kToUpper", case_runs(str.upper))
