import unittest

import torch
from soft_shrink import soft_shrink


def compare_with_torch(device):
    values = torch.randn(1001, 33, generator=torch.Generator().manual_seed(1)).t()
    expected = torch.nn.functional.softshrink(values, 0.5)
    torch.testing.assert_close(soft_shrink(values.to(device), 0.5).cpu(), expected)


class WithoutGpu(unittest.TestCase):
    def test_the_result_is_that_of_torch(self):
        compare_with_torch("cpu")

    def test_another_type_is_refused(self):
        self.assertRaisesRegex(RuntimeError, "float32, not Long", soft_shrink, torch.tensor([1]), 0.5)


class WithGpu(unittest.TestCase):
    def test_the_result_is_that_of_torch(self):
        compare_with_torch("cuda")
