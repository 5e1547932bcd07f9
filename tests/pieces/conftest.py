import pytest


@pytest.fixture(autouse=True, scope="package")
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPLASH_SIM_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield
