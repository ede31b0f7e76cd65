"""A golden check as people write it without glassay: SHADER GOLDEN SIDE."""

import sys
from pathlib import Path

import moderngl
import numpy as np
from PIL import Image

shader, golden, side = sys.argv[1], sys.argv[2], int(sys.argv[3])

# moderngl's type stubs misdescribe its keyword arguments.
context = moderngl.create_context(standalone=True, require=430, backend="egl")  # type: ignore[arg-type]
texture = context.texture((side, side), 4)
texture.bind_to_image(0, read=False, write=True)
groups = (side + 15) // 16
context.compute_shader(Path(shader).read_text()).run(groups, groups)
context.memory_barrier()

actual = np.frombuffer(texture.read(), np.uint8).reshape(side, side, 4)[::-1]
expected = np.asarray(Image.open(golden).convert("RGBA"))
differing = int((np.abs(actual.astype(np.int16) - expected) > 1).any(axis=2).sum())
sys.exit(f"{differing} texels differ" if differing else 0)
