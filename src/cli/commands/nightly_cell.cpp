#include "../nightly_workspace.hpp"
#include "pkgbuild/nightly/cell.hpp"

namespace pkgbuild::cli {
namespace {

/// One attempt at one cell, in the process of its own that `pkgbuild nightly` starts for it.
class NightlyCell final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.option("PLAN", plan_, "PLAN", "The plan");
    arguments.option("FOLDER", folder_, "FOLDER", "Its output folder");
    arguments.option("RUN", run_, "RUN", "The run's id");
    arguments.option("CELL", cell_, "CELL", "The cell's id");
    arguments.option("--jobs", jobs_, "N", "Compilers at once");
    arguments.flag("--on-gpu", on_gpu_, "Test the finished build on this machine's GPU");
  }

  int run(const Context& context) override {
    const nightly::Store store(folder_);
    const auto workspace = nightly_workspace(context, plan_, nightly::plan_text_of(store, run_, plan_), folder_);
    nightly::attempt_cell(workspace, store.start_of(run_), workspace.plan.cell(cell_),
                          on_gpu_ ? nightly::CellWork::on_gpu : nightly::CellWork::all,
                          static_cast<unsigned>(jobs_.value_or(0)));
    return 0;
  }

 private:
  std::string plan_;
  std::string folder_;
  std::string run_;
  std::string cell_;
  std::optional<std::int64_t> jobs_;
  bool on_gpu_ = false;
};

const bool nightly_cell_registered = register_command<NightlyCell>({.name = std::string(nightly::attempt_command)});

}  // namespace
}  // namespace pkgbuild::cli
