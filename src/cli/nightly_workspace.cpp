#include "nightly_workspace.hpp"

#include "pkgbuild/cli/build_flags.hpp"
#include "pkgbuild/cli/network_settings.hpp"

namespace pkgbuild::cli {

nightly::Workspace nightly_workspace(const Context& context, const fs::path& file, std::string text,
                                     const fs::path& output_folder) {
  nightly::PlanFile plan = nightly::parse_plan(std::move(text), file, config_folders(context));
  nightly::Store store(output_folder.empty() ? plan.output_folder : output_folder);
  channel::Access access = destination_access(context);
  access.base_folder = plan.folder();
  return {.plan = std::move(plan),
          .store = std::move(store),
          .defaults = default_build_options(context),
          .access = std::move(access),
          .reporter = context.reporter};
}

}  // namespace pkgbuild::cli
