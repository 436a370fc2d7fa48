#pragma once

namespace shifts {

/// Makes `--multiply-to-shift` known to MLIR's tools.
void register_pass();

}  // namespace shifts
