#pragma once

#include "pkgbuild/runner/runner.hpp"

/// What the runners share.
namespace pkgbuild::runner {

/// This machine's glibc, with the given PATH.
System local_system(std::string path);

/// A command whose output goes where the invocation's should.
Command command_for(const Invocation& invocation, Strings arguments);

/// Runs it as our own descendant, and tells whether the kernel killed something for want of memory meanwhile.
Outcome run_locally(const Command& command);

/// Mounts of an /etc/passwd and /etc/group, written to `scratch`, that name the user that programs run as.
std::vector<Mount> account_files(const fs::path& scratch, unsigned user, unsigned group, const std::string& home);

}  // namespace pkgbuild::runner
