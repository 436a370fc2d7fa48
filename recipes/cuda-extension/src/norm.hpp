#pragma once

#include <vector>

/// Throws std::runtime_error if CUDA fails.
double norm(const std::vector<double>& values);

/// Of the toolkit that built this, such as 12060.
int cuda_version();
