import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def reference():
    """The folder of third-party reference data, which the project may not redistribute."""
    folder = os.environ.get("DESCENT_LAB_REFERENCE")
    if not folder:
        pytest.skip("DESCENT_LAB_REFERENCE does not name a folder of reference data")
    return Path(folder)
