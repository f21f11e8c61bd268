from contextlib import ExitStack

import pytest

from tests.serve.site import Site


@pytest.fixture
def serve(tmp_path):
    """Serves a study from one folder, so that a second call is a restart."""
    with ExitStack() as sites:
        yield lambda study, **options: sites.enter_context(Site(study, tmp_path / "people", **options))
