"""`pytest --derive`. Every run of pytest loads this module, so it imports nothing of ours."""

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("derive").addoption(
        "--derive", action="store_true", help="collect each derivation in a document as a test"
    )


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("--derive"):
        from derive.pytest_documents import Documents

        config.pluginmanager.register(Documents(config))
