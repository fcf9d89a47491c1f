import pytest
from describe import SURFACES, describe, snapshot


@pytest.mark.parametrize("surface", SURFACES)
def test_the_public_api_is_that_of_the_snapshot(surface):
    now, before = describe(surface).splitlines(), snapshot(surface).read_text().splitlines()
    assert now == before, "if the change is meant, run `make api-snapshot`"
