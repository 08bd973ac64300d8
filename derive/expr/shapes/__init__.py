"""Which expressions are vectors and matrices, and of what size."""

from derive.expr.shapes.inference import infer_shapes
from derive.expr.shapes.rules import ShapeError, Shapes, is_square, is_vector, shape_of, total_size

__all__ = [
    "ShapeError",
    "Shapes",
    "infer_shapes",
    "is_square",
    "is_vector",
    "shape_of",
    "total_size",
]
