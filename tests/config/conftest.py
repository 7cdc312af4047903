import pytest

from lprd.config.loader import load_config
from lprd.errors import LprdError


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "lprd.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_config(tmp_path / "lprd.yaml")

    return load


@pytest.fixture
def refusal(tmp_path, load):
    """The error's text, without the folder."""

    def refusal(text):
        with pytest.raises(LprdError) as caught:
            load(text)
        return str(caught.value).replace(f"{tmp_path}/", "")

    return refusal
