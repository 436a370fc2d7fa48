"""The Euclidean norm of a vector, computed on the GPU."""

from vector_norm._core import cuda_version, norm

__all__ = ["cuda_version", "norm"]
