def one_line(text: str) -> str:
    """Text that cannot open a new line or hold a control character, for headers, feeds and calendars."""
    return "".join(filter(str.isprintable, " ".join(text.split())))
