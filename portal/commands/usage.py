"""The list of commands. It needs no settings, so that help works while those are wrong."""

SUMMARIES = {
    "serve": "serve the portal with its background work (the default)",
    "collect": "store pages from addresses, files, folders or a search",
    "import": "import lists of addresses, feeds, sheets or catalogues",
    "refresh": "check now what the daily check would",
    "meaning": "download the language model if it is missing, and embed the stored records",
    "extract": "print records as JSON Lines",
    "dictionary": "print a theme's attributes",
    "links": "print the links between stored pages, with their fit",
    "pick": "print the items of a page that are like an example",
    "teach": "learn from labelled pages",
    "grow": "grow attributes' values from a few seeds",
    "invite": "print a one-time sign-in link, making the account if it is new",
    "worker": "do background work only",
    "backup": "write everything to one file, even while serving",
    "restore": "put a backup in place of the portal's data",
}


def usage() -> str:
    listing = "\n".join(f"  {name:12}{summary}" for name, summary in SUMMARIES.items())
    return (
        f"usage: myportal [COMMAND] [OPTIONS]\n\n{listing}\n\n"
        "See myportal COMMAND --help. Django's commands, such as check, work too."
    )
