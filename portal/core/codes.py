"""What a user can be told about their work. A member's name is stored, so renaming one needs a migration."""

from enum import Enum


def _(sentence: str) -> str:
    """Marks a sentence for `makemessages`. It is translated when it is shown."""
    return sentence


class Problem(Enum):
    """A failure's cause, and what to do about it."""

    # Addresses
    BAD_SCHEME = _("Only http and https addresses can be collected. For a file, upload it.")
    ADDRESS_TOO_LONG = _("The address is longer than 2,000 characters, which is the limit.")
    ADDRESS_HAS_PASSWORD = _(
        "An address with a user name or password is not collected. Save the page in your browser and upload it."
    )
    NOT_AN_ADDRESS = _("This is not a web address. Copy it from your browser's address bar.")

    # Fetching
    HTTP_ERROR = _("The server answered with an error (HTTP %(status)s). Try again later.")
    REDIRECT_LOOP = _("The address redirects in a loop. Open it in your browser, save the page and upload it.")
    TOO_LARGE = _("It is larger than %(limit)s MB, which is the limit.")
    HTTP_NOT_FOUND = _("The server has no such page (HTTP %(status)s). Check the address; the page may have moved.")
    HTTP_FORBIDDEN = _(
        "The site blocks us or wants a sign-in (HTTP %(status)s). Save the page in your browser and upload it."
    )
    HTTP_TOO_FAST = _("The site asks us to slow down (HTTP 429). Retry in %(seconds)s seconds.")
    FETCH_TIMEOUT = _("%(host)s did not finish answering in %(seconds)s seconds. Try again later.")
    BAD_CERTIFICATE = _(
        "The certificate of %(host)s cannot be trusted (%(cause)s). Save the page in your browser and upload it."
    )
    CONNECTION_FAILED = _(
        "The connection to %(host)s failed (%(cause)s). Try again later or, behind a proxy, set HTTPS_PROXY."
    )
    BAD_PROXY = _("The proxy's address must look like http://proxy.lab.example:8080. Check HTTPS_PROXY and HTTP_PROXY.")
    PROXY_UNREACHABLE = _("The proxy %(proxy)s cannot be reached (%(cause)s). Check HTTPS_PROXY and HTTP_PROXY.")
    PROXY_WANTS_PASSWORD = _("The proxy %(proxy)s wants a name and password. Put them in HTTPS_PROXY and HTTP_PROXY.")
    PROXY_REFUSED = _("The proxy %(proxy)s did not connect us to %(host)s (HTTP %(status)s). Check the address.")
    HOST_NOT_ALLOWED = _("%(host)s is not among the hosts that may be fetched. Add it to MYPORTAL_FETCH_HOSTS.")
    PRIVATE_HOST = _("%(host)s is a private or local address. To allow it, add it to MYPORTAL_FETCH_HOSTS.")
    UNKNOWN_HOST = _(
        "No server is called %(host)s. Check the spelling, and that this machine is online or knows its proxy."
    )
    ROBOTS_FORBID = _(
        "The site's robots.txt asks robots not to fetch this page. Paste its address to collect it yourself."
    )
    TOO_MANY_STYLESHEETS = _("The page has more than 150 stylesheets or 20 MB of them, which is the limit.")
    STYLESHEETS_TIMEOUT = _("The page's stylesheets took more than a minute to fetch. Try again later.")

    # Reading a page
    ROBOT_CHECK = _(
        "The site shows us a robot check in place of the page. Save the page in your browser and upload it."
    )
    SIGN_IN_PAGE = _("The site asks for a sign-in. Sign in there, save the page in your browser, and upload it.")
    PARKED = _("The domain is parked or for sale; the page is no longer there.")
    SAYS_NOT_FOUND = _("The site says that the page was not found. Check the address; the page may have moved.")
    MAINTENANCE = _("The site says that it is down for maintenance. Try again later.")
    OTHER_PAGE = _("The address now shows another page, “%(name)s”.")
    NEW_EDITION = _("The address now shows “%(name)s”, which has a record of its own.")
    REJECTED_COPY = _("The page still shows the values that a curator set aside.")
    UPLOAD_IS_OTHER = _("This file is “%(name)s”, but the address is that of “%(stored)s”. Nothing was changed.")
    SUB_PAGE_FAILED = _("A page that it links to could not be read: %(address)s. It is tried again at each check.")
    REMOVED = _("A curator removed this record. It stays removed until one restores it.")
    NEEDS_SCRIPTS = _(
        "The page is built by scripts. Send it with the bookmarklet, or install Chrome, Chromium or Edge and retry."
    )
    RENDERING_FAILED = _("The browser could not show the page (%(cause)s). Send it with the bookmarklet.")
    EMPTY_WHEN_RENDERED = _("The page shows no text, even with its scripts run. Send it with the bookmarklet.")
    NO_TEXT = _("The page has no text.")
    PDF = _("This PDF was not read. Retry it.")
    DAMAGED_FILE = _("The file could not be opened, and may be damaged. Download or save it again, and send that.")
    SCAN = _("This file is a scan: it has pictures, and no text. Paste the call's text, or add it by hand.")
    LOCKED_FILE = _("The file is locked with a password. Save a copy without one, and upload that.")
    DOCUMENT_TOO_LONG = _(
        "The document has more than 100 pages, 5,000 rows, 200,000 cells or 10 MB of unpacked text "
        "(40 MB in a workbook), which is the limit. Split it."
    )
    OLD_WORD = _("This is an old Word file (.doc). Save it as .docx or PDF, and upload that.")
    OUTLOOK = _("This is an Outlook message (.msg). Save it as .eml, or paste its text.")
    MHTML = _("This is a single-file web archive (MHTML). Save the page as HTML instead.")
    NOT_A_PAGE = _("This is not a web page, PDF, Word file, spreadsheet, mail or text.")
    UNREADABLE_FILE = _("The file cannot be read (%(cause)s).")
    VALUES_GONE = _("The page no longer shows its dates or place. The last good values are kept.")
    TOO_DEEP = _("The page nests its elements more than %(limit)s deep, which is the limit.")
    TOO_MANY_ELEMENTS = _("The page has more than %(limit)s elements, which is the limit.")
    READ_TIMEOUT = _("Reading the page took more than %(seconds)s seconds, which is the limit.")
    READER_DIED = _(
        "The process that was reading this page died. Retry it; if that fails too, the page cannot be read."
    )

    # Files and lists
    BAD_YAML = _("This is not YAML as ccf-deadlines or ai-deadlines write it (%(cause)s).")
    EXCEL_FILE = _("This Excel workbook was not read. Retry it.")
    NO_ADDRESSES = _(
        "No web address or call was found in it. A list has one address a line; "
        "a sheet's headings name this theme's columns. Check that you are in the right theme."
    )
    TOO_MANY_ADDRESSES = _("It lists more than 100,000 addresses, which is the limit. Split it.")
    ROW_HAS_NO_ADDRESS = _("Line %(line)s holds no web address.")
    TOO_MANY_BAD_ROWS = _("More than 1,000 of its rows hold no web address, so it was not taken for a list.")
    ROW_HAS_NO_NAME = _("Row %(line)s has no name, so it gave no record.")
    ROW_GONE = _("Its list no longer has this meeting.")
    ROWS_GONE = _("The page no longer lists any meetings. Their records keep their values.")
    NO_CALL_IN_TEXT = _("No deadline, date or place was found in the text. Paste the whole call, or add it by hand.")
    NOT_A_FEED = _("This is no longer an RSS or Atom feed.")
    BAD_FILE_NAME = _("The file's name is not valid Unicode. Rename it.")
    NO_SUCH_FILE = _("There is no such file or folder, and it is not a web address.")
    NO_LISTS_IN_FOLDER = _("The folder holds no lists.")
    NO_PAGES_IN_FOLDER = _("The folder holds no pages or documents.")

    # Searching
    NO_KEYWORDS = _("Give some words to search for; this theme has no keywords yet.")
    BAD_RESULT_COUNT = _("The number of results must be from 1 to %(limit)s.")
    SEARXNG_ENGINES_DOWN = _("The search engines behind SearXNG did not answer (%(cause)s). Try again later.")
    SEARCH_NOT_ALLOWED = _(
        "Searching needs “public” in MYPORTAL_FETCH_HOSTS, or a SearXNG server in MYPORTAL_SEARXNG_URL."
    )
    NOT_SEARXNG = _("MYPORTAL_SEARXNG_URL does not answer as a SearXNG server does. Check the address.")
    SEARXNG_REFUSES_JSON = _("The SearXNG server refuses JSON. Add json to search.formats in its settings.yml.")
    SEARXNG_LIMITS_US = _(
        "SearXNG's limiter allows four JSON requests an hour, and a search needs more. "
        "Add this machine's address to pass_ip in its limiter.toml."
    )
    SEARCH_REFUSED = _("The search engines refused to answer (%(cause)s). Try again later, or use a SearXNG server.")
    SEARCH_UNREACHABLE = _("The search engines could not be reached (%(cause)s). Try again later.")
    SEARCH_EMPTY = _(
        "The search gave nothing: either nothing matches, or the engines are limiting us. Try other words, or later."
    )

    # Plans
    NO_CHANCE = _("“%(name)s” has no deadline ahead, real or estimated.")
    TOO_MANY_PLANS = _("You may have 200 plans of 20 steps, which is the limit. Delete one first.")
    NO_ABSTRACT = _("Paste an abstract, or choose a file that has one.")

    # Matching by meaning
    MODEL_DOWNLOAD_FAILED = _("The language model could not be downloaded (%(cause)s). Try again later.")
    BAD_MODEL = _("The language model cannot be read (%(cause)s). Check MYPORTAL_MODEL, or download it again.")

    # The second reader
    NOT_A_READER = _("MYPORTAL_READER_URL does not answer as an OpenAI-compatible server does. It often ends in /v1.")
    READER_KEY = _("The second reader refused our key (HTTP %(status)s). Check MYPORTAL_READER_KEY.")
    READER_BUSY = _("The second reader asks us to wait for %(seconds)s seconds. Reading goes on after that.")
    READER_SCHEMA = _("The second reader refused to answer by a JSON schema. Use a newer server or model (%(cause)s).")
    READER_ERROR = _(
        "The second reader answered with HTTP %(status)s. Check its address and MYPORTAL_READER_MODEL (%(cause)s)."
    )
    READER_CONTEXT = _("Even a small part of the page is too long for the second reader. Raise its context length.")
    READER_PARTLY = _("The page is so long that the second reader saw only its beginning.")
    READER_CUT = _("The second reader's answer went on too long and was cut off. What was cut is not used.")
    READER_NO_ANSWER = _("The second reader declined, or did not answer in the form that was asked for.")

    # Jobs and backups
    COMMAND_STOPPED = _("The command was stopped before it read this file. Run it again.")
    INTERRUPTED = _("Work on this was interrupted again and again. Retry it by itself.")
    DATABASE_REFUSED = _("The database could not store this: %(cause)s")
    UNEXPECTED = _("An unexpected fault stopped this: %(cause)s")
    NEWER_BACKUP = _("The backup was made by a newer release. Upgrade my-portal-viewer first.")
    DAMAGED_BACKUP = _("This is not a whole backup, and nothing was changed (%(cause)s).")
    TOO_MANY_JOBS = _("You have started 60 tasks in a minute, which is the limit. Paste many addresses at once.")

    # Mending records
    COPY_GONE = _("That copy is no longer kept. Choose another.")
    ONLY_PAGE = _("This is the record's only page.")
    NOT_A_RECORD = _("Choose another record of this theme, or paste its address in the portal.")

    # Teaching
    VALUE_TOO_LONG = _("A value may have 20,000 characters at most.")
    SEVERAL_DATES = _("“%(text)s” holds several dates. Click or select the one that you mean.")
    SEVERAL_ROUNDS = _("“%(title)s” has several rounds. Use the pencil beside the one that you mean.")
    VALUE_CHANGED = _("This value has changed since it was shown, so nothing was confirmed. Look at it again.")
    NOT_A_DATE = _("“%(text)s” is not a whole date. Type it with its year, such as 2027-03-01 17:00 JST, or type TBA.")
    TOO_FEW_SEEDS = _("Growing needs at least two seed values for %(names)s; about ten work best.")
    BAD_PICK = _("Click an item in the page first. A pick has at most 20 columns of 50 clicks.")
    PICKED_PAGE_CHANGED = _("The page has changed since it was shown. Reload it, and pick again.")
    LIST_GONE = _("The picked list is empty, or no longer on the page. If it has moved, pick it again.")
    NO_ROWS_PICKED = _("No meetings could be made of these items. Pick their names, on a page that you collected.")
    NO_LINKS_PICKED = _("The picked items have no web links.")


class Note(Enum):
    """What a step that succeeded has to report."""

    OTHER_EVENT = _("This page is about another event or year, so it was left out.")
    NEW_ADDRESSES = _("New addresses found: %(count)s.")
    OTHER_YEAR = _("The page is about another year, so the list's values are kept.")
    LIST_OF_OTHERS = _("This page lists other calls, so each of those gets a record of its own.")
    ROWS = _("Meetings in this list: %(count)s. Each has a record of its own.")
    CATALOGUE_RECORDS = _("Calls from the catalogue: %(count)s.")
    ACCEPTANCE_RATES = _("Acceptance rates: %(count)s. They show with their series from the catalogue.")
    OLDER_COPY = _("This saved copy is older than the page, so nothing was changed.")
    NEXT_EDITION = _("The next edition was found.")
    READ_AGAIN = _("Pages that the second reader has read: %(count)s.")
    BUDGET_SPENT = _("Pages read: %(count)s. Today's budget of tokens is spent, so %(left)s wait until tomorrow.")
    SUGGESTIONS = _("Suggestions for the columns: %(count)s. They wait on the second reader's page.")
    NEW_VALUES = _("New values found: %(count)s.")
    LEARNED = _(
        "Learned: %(used)s. Not used, for want of two labelled pages or of a good result on held-out ones: %(unused)s."
    )
