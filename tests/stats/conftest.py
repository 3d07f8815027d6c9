import functools

import pytest

from mmlu_post.stats import paired


@pytest.fixture(scope="module", autouse=True)
def each_bound_searched_once():
    """A simulation meets the same counts again and again, and Tango's bound is a pure function."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(paired, "_tango_low", functools.cache(paired._tango_low))
        yield
