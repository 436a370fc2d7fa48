#include "context.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>

#include "digest.hpp"

namespace pkgbuild::launcher {
namespace {

/// Read by the preprocessor, the compiler proper, the assembler or the loader.
bool reaches_a_step(std::string_view name) {
  return ends_with_any(name, {"_INCLUDE_PATH", "_DEPENDENCIES"}) ||
         is_any(name, {"CPATH", "LD_LIBRARY_PATH", "LD_PRELOAD", "COMPILER_PATH", "LANG", "LANGUAGE", "COLUMNS",
                       "TERM_URLS", "NO_COLOR", "DEPENDENCIES_OUTPUT", "GNUTARGET", "SDKROOT", "AS_SECURE_LOG_FILE"}) ||
         starts_with_any(name, {"GCC_", "LC_", "CLANG_", "LLVM_", "CCC_", "CC_", "CICC_", "NVVM", "LIBNVVM", "NV_",
                                "OFFLOAD_BUNDLER_", "OMPI_", "MPICH_", "I_MPI_"});
}

bool reaches_the_linker(std::string_view name) {
  return is_any(name, {"LIBRARY_PATH", "LD_RUN_PATH", "LDEMULATION"});
}

/// Read only by nvcc, hipcc and clang's driver, whose effect the steps' commands show.
bool reaches_a_driver(std::string_view name) {
  return name.ends_with("_FLAGS") || is_any(name, {"INCLUDES", "SYSTEM_INCLUDES", "LIBRARIES", "DEVICE_LIB_PATH"}) ||
         starts_with_any(name, {"NVCC", "CUDA", "HIP", "HCC_", "HSA_", "ROCM", "ROCCLR_", "AMDGPU_"});
}

std::string variables_where(const StringMap& environment, bool (*matters)(std::string_view)) {
  StringMap chosen = environment;
  std::erase_if(chosen, [&](const auto& variable) { return !matters(variable.first); });
  return pack(chosen);
}

/// For -march=native and the like.
std::string processor_if_asked(const Call& call) {
  const auto asks = [](const Argument& argument) { return argument.words.back().contains("=native"); };
  if (std::ranges::none_of(call.arguments, asks)) return "";
  std::string model;
  for (const std::string& line : split_at(start_of_file("/proc/cpuinfo"), '\n')) {
    if (line.empty()) break;
    if (starts_with_any(line, {"vendor", "cpu family", "model", "cache size", "flags", "Features", "CPU "})) {
      model += line;
    }
  }
  return model;
}

/// Only those without links or dots, since a compiler opens the others' files by other names.
Strings plain_include_folders(const Call& call) {
  Strings folders;
  for (const Argument& argument : call.arguments) {
    if (!is_any(argument.name, {"-I", "-isystem"}) || argument.value.size() < 2) continue;
    std::error_code missing;
    if (std::filesystem::canonical(argument.value, missing).native() != argument.value) continue;
    if (!std::ranges::contains(folders, argument.value)) folders.push_back(argument.value);
  }
  return folders;
}

}  // namespace

Context::Context(const Session& session, RealCompiler compiler, Call call, StringMap environment)
    : session(session), compiler(std::move(compiler)), call(std::move(call)), environment(std::move(environment)) {
  const Call& asked = this->call;
  StringMap& variables = this->environment;
  view = {.memo_folder = session.folder,
          .folders = plain_include_folders(asked),
          .search_path = value_of(variables, "PATH")};
  const bool links = asked.find("-dlink") != nullptr ||
                     !std::ranges::contains(asked.arguments, Argument::Role::action, &Argument::role);
  basis = digest_of(
      pack(Strings{state_of(name_of(Use::read, "/proc/self/exe"), view), variables_where(variables, reaches_a_step),
                   processor_if_asked(asked), links ? variables_where(variables, reaches_the_linker) : ""}));
  // A compiler records $PWD if that is its folder. CMake's probes run in folders of random names, and are not shipped.
  std::error_code elsewhere;
  const std::string logical = value_of(variables, "PWD");
  const std::string folder = std::filesystem::equivalent(logical, ".", elsewhere) ? logical : working_folder();
  Strings words = with_marks(key_arguments(asked));
  words.insert(words.end(), {asked.is_probe ? "" : folder, this->compiler.program, this->compiler.name});
  key =
      digest_of(pack(Strings{basis, pack(words), asked.offloads ? variables_where(variables, reaches_a_driver) : ""}));

  const std::string temporary = value_of(variables, "TMPDIR");
  scratch = (temporary.starts_with('/') ? std::filesystem::weakly_canonical(temporary).string() : "/tmp") + "/steps-" +
            digest_of(pack(words)).substr(0, 16);
  std::erase_if(words, [](const std::string& word) {
    return starts_with_any(word, {"--offload-arch", "--amdgpu-target", "--cuda-gpu-arch"});
  });
  seed = digest_of(pack(words));
  variables["TMPDIR"] = scratch;
  view.conditions = {{"output", asked.output + " " + asked.dependency_file}, {"scratch", scratch}, {"folder", folder}};
}

Process Context::process(const Strings& arguments) const {
  Process made{.program = compiler.program, .command = {compiler.name}, .environment = environment};
  made.command.insert(made.command.end(), arguments.begin(), arguments.end());
  return made;
}

Strings Context::with_marks(Strings words) const {
  for (std::size_t at = 0; at < words.size(); ++at) {
    const bool is_value = at > 0 && is_any(words[at - 1], {"-I", "-isystem"});
    for (std::size_t index = 0; index < view.folders.size(); ++index) {
      if (!words[at].ends_with(view.folders[index])) continue;
      const std::string option = words[at].substr(0, words[at].size() - view.folders[index].size());
      if (is_value ? option.empty() : is_any(option, {"-I", "-isystem", "-isystem="})) {
        words[at] = option + folder_mark(index);
      }
    }
  }
  return words;
}

std::optional<std::string> stored_form(const std::string& path) {
  struct stat status{};
  auto bytes = contents_of(path);
  if (bytes && stat(path.c_str(), &status) == 0) bytes->insert(0, (status.st_mode & S_IXUSR) != 0 ? "x" : "-");
  return bytes;
}

void restore_file(const std::string& path, std::string_view stored) {
  put_file(path, stored.substr(1), stored.starts_with('x'));
}

StringMap files_left(const Trace& trace, const Context& context) {
  StringMap files;
  for (const std::string& path : trace.written) {
    if (starts_with_any(path, {context.scratch + "/", "/proc/", "/dev/"})) continue;
    // clang writes its output by an absolute path, however the call spells it.
    std::error_code missing;
    const auto is_it = [&](const std::string& named) { return std::filesystem::equivalent(path, named, missing); };
    if (is_it(context.call.output) || is_it(context.call.dependency_file)) continue;
    if (auto stored = stored_form(path)) files[path] = std::move(*stored);
  }
  return files;
}

bool tells(const Entry& entry, std::string_view text) {
  return holds(entry.output, text) || holds(entry.error, text) ||
         std::ranges::any_of(entry.files, [&](const auto& file) { return holds(file.second, text); });
}

}  // namespace pkgbuild::launcher
