#include "local.hpp"
#include "pkgbuild/runner/kinds.hpp"

namespace pkgbuild::runner {
namespace {

class HostRunner final : public Runner {
 public:
  explicit HostRunner(std::string path) : path_(std::move(path)) {}

  [[nodiscard]] std::string_view name() const override { return "host"; }
  [[nodiscard]] bool isolated() const override { return false; }
  [[nodiscard]] System system() const override { return local_system(path_); }

  [[nodiscard]] Outcome run(const Invocation& invocation) const override {
    Command command = command_for(invocation, invocation.arguments);
    command.folder = invocation.folder;
    command.environment = invocation.environment;
    return run_locally(command);
  }

 private:
  std::string path_;
};

}  // namespace

std::unique_ptr<Runner> make_host_runner(const Environment& environment) {
  return std::make_unique<HostRunner>(value_or(environment, "PATH", "/usr/local/bin:/usr/bin:/bin"));
}

std::unique_ptr<Runner> start_host(const Request& request) {
  return make_host_runner(request.environment);
}

}  // namespace pkgbuild::runner
