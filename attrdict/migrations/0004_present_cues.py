"""Gives stored themes the present wording of the built-in cues of release 0.1.

An edited attribute is not renewed from the starter. Its old lines would pass for a curator's, and overrule the model.
"""

from typing import Any

from django.db import migrations

DUE = "deadline|due|close|closing|last date|締切|期限|期日|必着"
ACCEPTED = f'accepted paper + {DUE} + "accepted" + -notification|registration|list'
APPLYING = (
    "申込|エントリー + 締切|期限|期間|期日|受付 + =締切|期限|期日|期間|しめきり|申込|申し込む|申込み|エントリー|応募|"
    "募集|受付|登録|日|日時|延長|最終|必着|変更|予定|再|後|一般|事前|お|ご|等|の|同 + @発表申|講演申|発表募集|"
    "講演募集|発表者|講演者|発表を|講演を|発表希望|講演希望|演題|発表登録|発表の|講演の|講演・|原稿締切|原稿〆切|"
    "原稿提出|予稿|論文締切|論文〆切|論文投稿|論文提出"
)
TOPICS = 'トピック|テーマ|分野|話題|領域 + 以下|下記|"次の"|例|募集'

# For an attribute's column, each former line with its successor, or "" if it has none.
SUCCESSORS = {
    ("abstract_deadline", "cues"): {
        f"talk|speaker|presentation + proposal|submission|{DUE}": "",
        "アブストラクト|概要|要旨 + 申込|登録": "",
        APPLYING: APPLYING.replace("|講演者", ""),
    },
    ("paper_deadline", "cues"): {"提出 + -案内|お知らせ + -@発表申込|講演申込|演題登録": ""},
    ("notification", "cues"): {"accepted|accept + announce|announcement|release": ""},
    ("camera_ready", "cues"): {ACCEPTED: f"{ACCEPTED}|withdrawal"},
    ("other_dates", "cues"): {'"workshops" + -date|day|conference': ""},
    ("last_updated", "sentence_cues"): {"last update|last modify|最終更新": ""},
    ("topics", "sentence_cues"): {TOPICS: TOPICS.replace("領域", "領域|カテゴリー|カテゴリ")},
}


def renew_built_in_cues(apps: Any, schema_editor: Any) -> None:
    """Leaves every other line as it is, and so too the themes with no model, where all cues count alike."""
    attributes = apps.get_model("attrdict", "Attribute").objects
    scored = attributes.filter(theme__in=attributes.filter(model="cfp").values("theme"))
    for (key, column), successors in SUCCESSORS.items():
        for pk, text in list(scored.filter(key=key).values_list("pk", column)):
            lines = [line.strip() for line in text.splitlines()]
            if successors.keys() & lines:
                renewed = filter(None, (successors.get(line, line) for line in lines))
                attributes.filter(pk=pk).update(**{column: "\n".join(renewed)})


class Migration(migrations.Migration):
    dependencies = [("attrdict", "0003_models_and_order")]

    operations = [migrations.RunPython(renew_built_in_cues, migrations.RunPython.noop)]
