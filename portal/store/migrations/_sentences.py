"""Release 0.1 stored a problem as its English sentence. These are the codes of those sentences."""

from typing import Any

CODES = {
    "This is not YAML as ccf-deadlines writes it (%(cause)s).": "BAD_YAML",
    "This page is about another event or year, so it was left out.": "OTHER_EVENT",
    "This is an Excel workbook. Save it as CSV, and import that.": "EXCEL_FILE",
    "No web address was found in it. A list has one address a line, or a column of them.": "NO_ADDRESSES",
    "It lists more than 100,000 addresses, which is the limit. Split it.": "TOO_MANY_ADDRESSES",
    "New addresses found: %(count)s.": "NEW_ADDRESSES",
    "This is no longer an RSS or Atom feed.": "NOT_A_FEED",
    "The site shows us a robot check in place of the page. Save the page in your browser and upload it.": "ROBOT_CHECK",
    "The domain is parked or for sale; the page is no longer there.": "PARKED",
    "The site says that the page was not found. Check the address; the page may have moved.": "SAYS_NOT_FOUND",
    "The page is built by scripts, which we do not run. Save it in your browser as a complete page and upload it.": "NEEDS_SCRIPTS",
    "The page has no text.": "NO_TEXT",
    "This is a PDF, which is not read. Collect the web page that links to it.": "PDF",
    "This is a single-file web archive (MHTML). Save the page as HTML instead.": "MHTML",
    "This is not a web page.": "NOT_A_PAGE",
    "The file cannot be read (%(cause)s).": "UNREADABLE_FILE",
    "The page is about another year, so the list's values are kept.": "OTHER_YEAR",
    "Give some words to search for; this theme has no keywords yet.": "NO_KEYWORDS",
    "The number of results must be from 1 to %(limit)s.": "BAD_RESULT_COUNT",
    "The search engines behind SearXNG did not answer (%(cause)s). Try again later.": "SEARXNG_ENGINES_DOWN",
    "Searching needs “public” in MYPORTAL_FETCH_HOSTS, or a SearXNG server in MYPORTAL_SEARXNG_URL.": "SEARCH_NOT_ALLOWED",
    "MYPORTAL_SEARXNG_URL does not answer as a SearXNG server does. Check the address.": "NOT_SEARXNG",
    "The SearXNG server refuses JSON. Add json to search.formats in its settings.yml.": "SEARXNG_REFUSES_JSON",
    "The search engines could not be reached (%(cause)s). Try again later.": "SEARCH_UNREACHABLE",
    "The search gave nothing: either nothing matches, or the engines are limiting us. Try other words, or later.": "SEARCH_EMPTY",
    "The file's name is not valid Unicode. Rename it.": "BAD_FILE_NAME",
    "There is no such file or folder, and it is not a web address.": "NO_SUCH_FILE",
    "The folder holds no lists.": "NO_LISTS_IN_FOLDER",
    "The folder holds no HTML files.": "NO_PAGES_IN_FOLDER",
    "The page no longer shows its dates or place. The last good values are kept.": "VALUES_GONE",
    "Only http and https addresses can be collected. For a file, upload it.": "BAD_SCHEME",
    "The address is longer than 2,000 characters, which is the limit.": "ADDRESS_TOO_LONG",
    "An address with a user name or password is not collected. Save the page in your browser and upload it.": "ADDRESS_HAS_PASSWORD",
    "This is not a web address. Copy it from your browser's address bar.": "NOT_AN_ADDRESS",
    "The server answered with an error (HTTP %(status)s). Try again later.": "HTTP_ERROR",
    "The address redirects in a loop. Open it in your browser, save the page and upload it.": "REDIRECT_LOOP",
    "It is larger than %(limit)s MB, which is the limit.": "TOO_LARGE",
    "The server has no such page (HTTP %(status)s). Check the address; the page may have moved.": "HTTP_NOT_FOUND",
    "The site blocks us or wants a sign-in (HTTP %(status)s). Save the page in your browser and upload it.": "HTTP_FORBIDDEN",
    "The site asks us to slow down (HTTP 429). Retry in %(seconds)s seconds.": "HTTP_TOO_FAST",
    "%(host)s did not finish answering in %(seconds)s seconds. Try again later.": "FETCH_TIMEOUT",
    "The certificate of %(host)s cannot be trusted (%(cause)s). Save the page in your browser and upload it.": "BAD_CERTIFICATE",
    "The connection to %(host)s failed (%(cause)s). Check the address, or try again later.": "CONNECTION_FAILED",
    "%(host)s is not among the hosts that may be fetched. Add it to MYPORTAL_FETCH_HOSTS.": "HOST_NOT_ALLOWED",
    "%(host)s is a private or local address. To allow it, add it to MYPORTAL_FETCH_HOSTS.": "PRIVATE_HOST",
    "No server is called %(host)s. Check the spelling, and that this machine is online.": "UNKNOWN_HOST",
    "The site's robots.txt asks robots not to fetch this page. Paste its address to collect it yourself.": "ROBOTS_FORBID",
    "The page has more than 150 stylesheets or 20 MB of them, which is the limit.": "TOO_MANY_STYLESHEETS",
    "The page's stylesheets took more than a minute to fetch. Try again later.": "STYLESHEETS_TIMEOUT",
    "The page nests its elements more than %(limit)s deep, which is the limit.": "TOO_DEEP",
    "The page has more than %(limit)s elements, which is the limit.": "TOO_MANY_ELEMENTS",
    "Reading the page took more than %(seconds)s seconds, which is the limit.": "READ_TIMEOUT",
    "The process that was reading this page died. Retry it; if that fails too, the page cannot be read.": "READER_DIED",
    "The command was stopped before it read this file. Run it again.": "COMMAND_STOPPED",
    "Work on this was interrupted again and again. Retry it by itself.": "INTERRUPTED",
    "The database could not store this: %(cause)s": "DATABASE_REFUSED",
    "An unexpected fault stopped this: %(cause)s": "UNEXPECTED",
    "The backup was made by a newer release. Upgrade my-portal-viewer first.": "NEWER_BACKUP",
    "This is not a whole backup, and nothing was changed (%(cause)s).": "DAMAGED_BACKUP",
    "A value may have 20,000 characters at most.": "VALUE_TOO_LONG",
    "“%(text)s” is not a whole date. Type it with its year, such as 2027-03-01 17:00 JST, or type TBA.": "NOT_A_DATE",
    "Growing needs at least two seed values for %(names)s; about ten work best.": "TOO_FEW_SEEDS",
    "New values found: %(count)s.": "NEW_VALUES",
    "Learned: %(used)s. Not used, for want of two labelled pages or of a good result on held-out ones: %(unused)s.": "LEARNED",
    "Click an item in the page first. A pick has at most 20 columns of 50 clicks.": "BAD_PICK",
    "The picked list is no longer on the page. Pick it again.": "LIST_GONE",
    "The picked items have no web links.": "NO_LINKS_PICKED",
    "You have started 60 jobs in a minute, which is the limit. Paste many addresses at once instead.": "TOO_MANY_JOBS",
}


def as_code(stored: dict[str, Any]) -> dict[str, Any]:
    return {"code": CODES[stored["template"]], "details": stored["details"]} if "template" in stored else stored


def to_codes(model: Any, *columns: str) -> None:
    for column in columns:
        for pk, stored in list(model.objects.exclude(**{column: None}).values_list("pk", column)):
            if stored:
                model.objects.filter(pk=pk).update(**{column: as_code(stored)})
