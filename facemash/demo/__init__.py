"""The demo's pictures, drawn from seeds so that no image files need to be shipped.

`gallery` lists them. `noise`, `paint` and `scenery` are shared; each other module draws one kind.
"""

from facemash.demo.gallery import draw_demo

__all__ = ["draw_demo"]
