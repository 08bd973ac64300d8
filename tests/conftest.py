import pytest


@pytest.fixture(autouse=True, scope="session")
def _no_test_reaches_the_users_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DERIVE_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield
