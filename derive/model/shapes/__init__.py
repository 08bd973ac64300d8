"""Which expressions are vectors and matrices, and of what size."""

from derive.model.shapes.inference import infer_shapes
from derive.model.shapes.rules import ShapeError, Shapes, is_square, is_vector, shape_of, total_size

__all__ = [
    "ShapeError",
    "Shapes",
    "infer_shapes",
    "is_square",
    "is_vector",
    "shape_of",
    "total_size",
]
