"""The demo's pictures, drawn from seeds so that no image files need to be shipped."""

from facemash.demo.gallery import draw_demo

__all__ = ["draw_demo"]
