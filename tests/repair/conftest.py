import pytest

from derive.formats import read_text
from derive.formats.editing import edited
from derive.model.settings import Settings
from derive.review import review_document


class Page:
    """A checked document."""

    def __init__(self, text):
        self.text = text
        (self.report,) = review_document(read_text(text), Settings())
        self.wrong = [result for result in self.report.steps if result.verdict == "wrong"]

    @property
    def mistake(self):
        (only,) = self.report.mistakes
        return only

    @property
    def underlined(self):
        return self.text[slice(*self.mistake.diagnosis.span)]

    @property
    def fixed(self):
        edits = [
            e for result in self.wrong if result.diagnosis.safe for e in result.diagnosis.edits
        ]
        return edited(self.text.encode(), edits).decode() if edits else self.text


@pytest.fixture
def page():
    return Page
