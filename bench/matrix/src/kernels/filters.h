#pragma once

/// Each replaces every value with a figure of the window around it, and returns CUDA's error code.
namespace filters {

int mean(float* values, int count, int radius);
int variance(float* values, int count, int radius);
int spread(float* values, int count, int radius);
int median(float* values, int count, int radius);
int rank(float* values, int count, int radius);
int softmax(float* values, int count, int radius);
int bilateral(float* values, int count, int radius);
int slope(float* values, int count, int radius);

}  // namespace filters
