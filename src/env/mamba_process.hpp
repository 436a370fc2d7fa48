#pragma once

#include <mamba/core/context.hpp>
#include <mamba/core/execution.hpp>
#include <mamba/core/output.hpp>

#include "condarc.hpp"

namespace pkgbuild::env {

/// libmamba allows one of each of these in a process. Its settings come from .condarc and the environment.
struct MambaProcess {
  MambaProcess();

  mamba::MainExecutor executor;
  mamba::Context context;
  mamba::Console console{context};
  Strings default_channels;
  Condarc condarc{own_environment()};
  std::vector<mamba::fs::u8path> user_caches;
};

MambaProcess& mamba_process();

}  // namespace pkgbuild::env
