"""Pictures within a page."""

import base64
import io

import numpy as np
from PIL import Image


def image_url(pixels: np.ndarray) -> str:
    """An RGB array as a `data:` URL."""
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, "JPEG", quality=80)
    return f"data:image/jpeg;base64,{base64.b64encode(buffer.getvalue()).decode()}"
