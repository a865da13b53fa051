import os

import pytest

from tests.support import hosts


@pytest.fixture(scope="session", params=os.environ.get("HOSTS", "numpy").split())
def host(request):
    """Each of the target's hosts. They all belong to one framework."""
    return hosts.HOSTS[request.param]()
