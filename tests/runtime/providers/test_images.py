import base64

import pytest

from runtime.formats.errors import InputError, LimitError
from runtime.providers.images import image_from_bytes, load_image

PNG = b"\x89PNG\r\n\x1a\n"


@pytest.mark.parametrize(
    ("data", "kind"),
    [(PNG, "png"), (b"\xff\xd8\xff\xe0", "jpeg"), (b"GIF89a", "gif"), (b"RIFF0000WEBP", "webp")],
)
def test_the_type_comes_from_the_bytes_not_the_name(tmp_path, data, kind):
    (tmp_path / "picture.png").write_bytes(data)
    image = load_image(tmp_path / "picture.png")
    assert (image.media_type, base64.b64decode(image.base64)) == (f"image/{kind}", data)


def test_another_kind_of_file_is_refused():
    with pytest.raises(InputError, match="not a PNG"):
        image_from_bytes(b"<svg/>")


def test_the_size_limit_counts_the_encoded_form():
    with pytest.raises(LimitError, match=r"3\.75 MiB"):
        image_from_bytes(PNG + bytes(4 * 2**20))
