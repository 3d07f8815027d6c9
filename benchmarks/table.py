"""Print a Markdown table, a row at a time, as its figures come in."""


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def headings(*titles: str) -> None:
    row(*titles)
    row(*("-" for _ in titles))
