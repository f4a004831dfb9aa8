"""What a robots.txt asks of us. Worker processes load it, so it uses no database."""

from protego import Protego


def read_robots(text: str, url: str, product: str) -> tuple[bool, float]:
    """Whether the address may be fetched, and the seconds to leave between requests."""
    rules = Protego.parse(text)
    return rules.can_fetch(url, product), rules.crawl_delay(product) or 0
