import json
import re
from pathlib import Path

import pytest
from source_texts import every_text, shown_texts

from bluegreen.workbench.catalogue import EDITS, QUESTIONS
from bluegreen.workbench.messages import _wordings, catalogue, reworded

WEB = Path(__file__).parents[2] / "web" / "src"
SOURCE = "".join(path.read_text("utf-8") for path in WEB.rglob("*.ts*"))
BEFORE_THE_PAGE = ("is a file. Name a study's folder", "is not built", "cannot be used")


def test_every_word_of_the_page_has_a_chinese_text_with_the_same_values():
    chinese = json.loads((WEB / "zh.json").read_text("utf-8"))
    assert set(re.findall(r'\b(?:t|inBoth)\(\s*"([^"]+)"', SOURCE)) ^ set(chinese) == set()
    for english, text in chinese.items():
        assert set(re.findall(r"\{\w+\}", english)) == set(re.findall(r"\{\w+\}", text)), english


def test_the_page_uses_every_question_and_names_every_edit():
    assert [name for name in QUESTIONS if f'"{name}"' not in SOURCE] == []
    assert [name for name in EDITS if f'"{name}"' not in SOURCE or f"{name}: t(" not in SOURCE] == []


def test_every_error_of_the_workbenchs_own_has_its_chinese():
    own = [text for text in shown_texts(["editing", "workbench"]) if not any(map(text.count, BEFORE_THE_PAGE))]
    assert set(own) - set(catalogue("zh")) == set()


@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_reworded_message_is_one_that_the_source_can_say(language):
    said = "\n".join(every_text())
    for english, wording in catalogue(language).items():
        if "input should be" not in english:  # pydantic's own words
            assert max(re.split(r"\{\}", english), key=len).strip(" :'.") in said, english
        values = [f"<{number}>" for number in range(english.count("{}"))]
        assert reworded(english.format(*values), language) == wording.format(*values)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_reworded_note_is_one_that_the_source_can_say(language):
    assert set(_wordings(language)["notes"]) <= every_text()


def test_a_message_within_a_message_is_translated_and_a_users_text_is_not():
    assert (
        reworded("{a}.shp has no field 'class'. Did you mean 'Klass'?", "zh")
        == "{a}.shp 没有字段“class”。是不是“Klass”？"
    )
