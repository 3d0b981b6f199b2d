import pytest

from simlab import InputError
from simlab.scenario import read_plan


@pytest.fixture
def read(tmp_path):
    """Plans the text or bytes as the file study.yaml."""

    def read(content, overrides=None):
        path = tmp_path / "study.yaml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_plan(path, overrides)

    return read


@pytest.fixture
def refusal(read, tmp_path):
    """The message that the text is refused with, without the folder's name."""

    def refusal(content, overrides=None):
        with pytest.raises(InputError) as caught:
            read(content, overrides)
        return str(caught.value).replace(f"{tmp_path}/", "")

    return refusal
