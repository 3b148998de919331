"""Tables, and the marked parts of pages that the benchmarks rewrite."""

import re
from pathlib import Path

Row = dict[str, str]
PERFORMANCE_PAGE = Path(__file__).resolve().parent.parent / "docs" / "performance.md"


def number(value: float) -> str:
    return f"{value:.0f}" if value >= 99.95 else f"{value:#.3g}"


def table(rows: list[Row]) -> str:
    lines = [list(rows[0]), ["---", *["---:"] * (len(rows[0]) - 1)], *(list(row.values()) for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def split_page(page: Path, part: str = "bench") -> tuple[str, str]:
    """The text up to and including the part's first marker, and from its second on."""
    begin, end = f"<!-- {part}:begin -->", f"<!-- {part}:end -->"
    match = re.fullmatch(f"(.*?{begin}).*?({end}.*)", page.read_text(), re.DOTALL)
    if match is None:
        raise ValueError(f"{page} needs the lines {begin} and {end}")
    return match[1], match[2]


def write_into(page: Path, text: str, part: str = "bench") -> None:
    before, after = split_page(page, part)
    page.write_text(f"{before}\n\n{text}\n\n{after}")
