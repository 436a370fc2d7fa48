import math
import unittest

import vector_norm


class WithoutGpu(unittest.TestCase):
    def test_the_empty_vector_has_no_length(self):
        self.assertEqual(vector_norm.norm([]), 0)

    def test_text_is_refused(self):
        self.assertRaises(TypeError, vector_norm.norm, ["one"])


class WithGpu(unittest.TestCase):
    def test_the_norm_is_that_of_the_cpu(self):
        values = [math.sin(i) for i in range(100_003)]
        self.assertAlmostEqual(vector_norm.norm(values), math.hypot(*values))
