#pragma once

#include "pkgbuild/base/machine.hpp"
#include "workspace.hpp"

/// The variables that conda-build's and rattler-build's scripts count on.
namespace pkgbuild::workspace {

/// "3.12" of "3.12.4".
std::string major_minor(const std::string& version);

/// Those of the platform, of `package`, and of `prefix` as $PREFIX. Both builds and tests get them.
Environment prefix_variables(const Prefix& prefix, const spec::Record& package, const spec::Platforms& platforms);

/// Those that only a build script gets, apart from its folders.
Environment build_variables(const Prefix& host, const Prefix& tools, const spec::Platforms& platforms);

/// The values that the step asks to be handed from the caller's environment.
Environment passed_variables(const recipe::Step& step, const Environment& caller);
/// The same, and its secrets are hidden in the log from now on.
Environment passed_variables(Workspace& workspace, const recipe::Step& step);

/// Replaces `${{ NAME }}`, which recipe.yaml leaves in scripts for values that are known only in the build.
std::string expand_marks(std::string text, const Environment& variables);
/// Replaces that and `${NAME}`, for the value of another variable.
std::string expand_variables(std::string text, const Environment& variables);

}  // namespace pkgbuild::workspace
