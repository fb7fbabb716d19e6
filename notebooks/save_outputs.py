"""Run notebooks at their full budget and save their outputs: `python notebooks/save_outputs.py [FILE...]`.

Afterwards, check that each notebook's text still describes its outputs.
"""

import base64
import io
import os
import sys
import tempfile
from pathlib import Path

import nbformat
import numpy as np
from nbclient import NotebookClient
from PIL import Image, ImageSequence

COLORS = 128


def with_fewer_colors(png: str) -> str:
    """With a palette, a picture takes about a third of the room. The frames of an animation share one."""
    image = Image.open(io.BytesIO(base64.b64decode(png)))
    pixels = np.vstack([np.asarray(frame.convert("RGB")) for frame in ImageSequence.Iterator(image)])
    strip = Image.fromarray(pixels).quantize(COLORS, Image.Quantize.FASTOCTREE)
    width, height = image.size
    first, *others = (strip.crop((0, top, width, top + height)) for top in range(0, strip.height, height))
    animation = {"save_all": True, "append_images": others, "duration": image.info.get("duration")}
    first.save(smaller := io.BytesIO(), "png", optimize=True, **(animation if others else {}))
    return base64.b64encode(smaller.getvalue()).decode()


def save_outputs(path: Path) -> None:
    notebook = nbformat.read(path, as_version=4)
    with tempfile.TemporaryDirectory() as folder:
        NotebookClient(notebook, record_timing=False, coalesce_streams=True).execute(cwd=folder)
    notebook.metadata.language_info = {"name": "python"}
    for output in (output for cell in notebook.cells for output in cell.get("outputs", [])):
        if "image/png" in output.get("data", {}):
            output.data["image/png"] = with_fewer_colors(output.data["image/png"])
    nbformat.write(notebook, path)


if __name__ == "__main__":
    os.environ["BIGTETRIS_QUIET"] = "1"  # The notice about compiling is no part of the results.
    for name in sys.argv[1:] or sorted(Path(__file__).parent.glob("*.ipynb")):
        save_outputs(Path(name))
