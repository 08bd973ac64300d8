import pytest

from derive.formats import read_text
from derive.formats.editing import edited
from derive.model.settings import Settings
from derive.page import review_document


class Page:
    """A checked document."""

    def __init__(self, text, format="markdown"):
        self.text = text
        (self.report,) = review_document(read_text(text, format), Settings())
        self.wrong = [result for result in self.report.steps if result.verdict == "wrong"]

    @property
    def mistake(self):
        (only,) = self.report.mistakes
        return only

    @property
    def underlined(self):
        return self.text[slice(*self.mistake.diagnosis.span)]

    @property
    def suggested(self):
        """As `--diff` would leave it."""
        return self._with(lambda diagnosis: True)

    @property
    def fixed(self):
        return self._with(lambda diagnosis: diagnosis.safe)

    def _with(self, is_wanted):
        found = (result.diagnosis for result in self.report.steps if result.diagnosis)
        edits = [edit for diagnosis in found if is_wanted(diagnosis) for edit in diagnosis.edits]
        return edited(self.text.encode(), edits).decode() if edits else self.text


@pytest.fixture
def page():
    return Page
