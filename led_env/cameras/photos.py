"""Reading picture files."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from led_env.errors import InputError


def read_photo(file: Path, longest_side: int | None = None) -> NDArray[np.uint8]:
    """A picture as RGB, (height, width, 3), turned upright as its EXIF data says, and reduced to `longest_side`."""
    from PIL import Image, ImageOps

    try:
        with Image.open(file) as picture:
            if longest_side:
                picture.thumbnail((longest_side, longest_side))
            return np.asarray(ImageOps.exif_transpose(picture).convert("RGB"))
    except Image.UnidentifiedImageError:
        raise InputError(f"{file}: not a picture that Pillow reads; save it as JPEG or PNG") from None
    except Image.DecompressionBombError as error:
        raise InputError(f"{file}: too large ({error}); save a smaller copy") from None
    except OSError as error:
        if error.errno is not None:
            raise
        raise InputError(f"{file}: not a whole picture ({error}); fetch or save it again") from None
