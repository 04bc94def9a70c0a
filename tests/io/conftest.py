import pytest


@pytest.fixture(scope="module")
def write_file(tmp_path_factory):
    """Write text, in UTF-8, or bytes to a scratch file, and return its path."""
    directory = tmp_path_factory.mktemp("files")

    def write_content(content, name="file.txt"):
        path = directory / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_content


@pytest.fixture(params=["one block", "small blocks"], scope="module")
def block_size(request):
    """Read each file as one block, and in small blocks as a large file is read."""
    with pytest.MonkeyPatch.context() as patch:
        if request.param == "small blocks":
            patch.setattr("ratecheck.io._text.BLOCK_SIZE", 16)
        yield
