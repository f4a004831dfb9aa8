"""Small catalogues in the two public formats."""

import io
import json
import zipfile
from datetime import timedelta

import yaml


def ccf_series(title, deadlines, description="Conference on Maps", area="DB", site="http://127.0.0.1:1", **more):
    """`deadlines` has a day or a timeline for each year. Each meets five months after its last deadline."""

    def conf(year, due):
        timeline = due if isinstance(due, list) else [{"deadline": f"{due} 23:59:59"}]
        held = "TBD" if isinstance(due, list) else f"{due + timedelta(150):%B %d, %Y}"
        return {
            "year": year,
            "link": f"{site}/{title}/{year}/",
            "timeline": timeline,
            "timezone": "AoE",
            "date": held,
            "place": "Oslo, Norway",
        } | more

    return {
        "title": title,
        "description": description,
        "sub": area,
        "rank": {"ccf": "B"},
        "confs": [conf(*each) for each in deadlines.items()],
    }


def ai_edition(title, year, *steps, site="http://127.0.0.1:1", **more):
    deadlines = [
        {"type": kind, "label": label, "date": f"{day} 23:59:59", "timezone": "AoE"} for kind, label, day in steps
    ]
    return {
        "title": title,
        "year": year,
        "full_name": "Conference on Maps",
        "link": f"{site}/{title}/{year}/",
        "deadlines": deadlines,
        "city": "Oslo",
        "country": "Norway",
        "tags": ["map-making"],
    } | more


def accept_rates(title, counts):
    """`counts` has the accepted and the submitted for each year."""
    rows = [{"year": year, "accepted": taken, "submitted": sent} for year, (taken, sent) in counts.items()]
    return {"title": title, "accept_rates": rows}


def yaml_of(*entries):
    # Through JSON, so that a list which is used twice is written out twice.
    return yaml.safe_dump(json.loads(json.dumps(entries)), sort_keys=False).encode()


def zip_of(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, body in files.items():
            archive.writestr(name, body)
    return packed.getvalue()


def stand_in(site, ccf, ai, rates=()):
    """Serves both as their makers do, and gives their addresses."""
    if rates:
        site.serve("/allacc.yml", yaml_of(*rates), Content_Type="text/yaml")
    files = {f"ai-main/src/data/conferences/{number}.yml": yaml_of(each) for number, each in enumerate(ai)}
    return {
        "ccf-deadlines": site.serve("/allconf.yml", yaml_of(*ccf), Content_Type="text/yaml"),
        "ai-deadlines": site.serve(
            "/main.zip", zip_of(files | {"ai-main/.github/build.yml": "on: push"}), Content_Type="application/zip"
        ),
    }
