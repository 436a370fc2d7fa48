#pragma once

#include "spec.hpp"

namespace pkgbuild::build {

struct ResolveRequest {
  /// Jobs that are not built yet, whose packages the solves may use.
  std::span<const BuildSpec> earlier;
  /// See `recipe::take_snapshot`.
  fs::path source_folder;
  /// A package's lock, whose environments are taken in place of a solve. The job has its outputs, in its order.
  Json lock;
};

/// Reads what every `resolve` needs, so that workers which are forked afterwards need not each do so.
void preload(Services& services);

/// Takes the snapshots and solves every environment, so that all a job will make is known before anything compiles.
BuildSpec resolve(Services& services, recipe::Job job, Log& log, const ResolveRequest& request = {});

/// Only the part of that which fills in the conda environments and the packages' metadata.
void solve_environments(Workspace& workspace, BuildSpec& spec, const ResolveRequest& request);

/// Sets what the project's back end asks for, and lets pip choose again.
void resolve_pip(Workspace& workspace, BuildSpec& spec, Strings backend_requirements);

workspace::WorkspaceRequest workspace_request(const recipe::Job& job, StringMap toolkit_parts = {});
env::Records records_of(const std::vector<recipe::SolvedPackage>& packages);

}  // namespace pkgbuild::build
