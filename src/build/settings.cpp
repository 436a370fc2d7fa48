#include "settings.hpp"

#include "base/deadline.hpp"
#include "pkgbuild/audit/build_audit.hpp"
#include "pkgbuild/base/regex.hpp"
#include "pkgbuild/pack/conda.hpp"
#include "pkgbuild/runner/kinds.hpp"
#include "pkgbuild/wheel/policy.hpp"
#include "spec/platform.hpp"

namespace pkgbuild::build {
namespace {

using Kind = Setting::Kind;

template <class T>
T& member_of(Options& options, T Options::* member) {
  return options.*member;
}

template <class T>
T& member_of(Options& options, T WheelOptions::* member) {
  return options.wheel.*member;
}

/// A setting that only stores its value. The member's type gives its kind.
template <class T, class Owner>
Setting stored(Setting::Group group, T Owner::* member, std::string flags, std::string placeholder, std::string help,
               unsigned traits = 0) {
  Setting setting{group, Kind::text, std::move(flags), std::move(placeholder), std::move(help), {}, {}, traits};
  if (std::same_as<T, bool>) setting.kind = Kind::flag;
  if (std::same_as<T, unsigned> || std::same_as<T, std::optional<int>>) setting.kind = Kind::number;
  if constexpr (std::same_as<T, Strings>) {
    setting.kind = Kind::list;
    setting.clear = [member](Options& options) { member_of(options, member).clear(); };
  }
  setting.apply = [member](Options& options, const std::string& value) {
    T& target = member_of(options, member);
    if constexpr (std::same_as<T, bool>) {
      target = value == "true";
    } else if constexpr (std::same_as<T, Strings>) {
      target.push_back(value);
    } else if constexpr (std::is_assignable_v<T&, std::string>) {
      target = value;
    } else {
      target = static_cast<int>(std::min<std::int64_t>(parse_integer(value).value(), 1'000'000));
    }
  };
  return setting;
}

void add_formats(Options& options, const std::string& list) {
  for (const std::string& word : words(list, ", ")) {
    const auto format = archive::package_format("package." + (word == "wheel" ? "whl" : std::string(trim(word, "."))));
    if (!format) throw InputError(fmt::format("unknown format '{}'", word), "use one of tar.bz2, conda, wheel");
    if (!std::ranges::contains(options.formats, *format)) options.formats.push_back(*format);
  }
}

void set_pull(Options& options, const std::string& when) {
  using enum runner::Pull;
  options.pull =
      std::map<std::string, runner::Pull>{{"never", never}, {"missing", missing}, {"always", always}}.at(when);
}

void add_variable(Options& options, const std::string& assignment) {
  const std::size_t equals = assignment.find('=');
  const std::string name = assignment.substr(0, equals);
  check_variable_name(name);
  if (equals == std::string::npos && !options.environment.contains(name)) {
    throw InputError(fmt::format("--env {0} has no value, and {0} is not set", name));
  }
  options.variables[name] = equals == std::string::npos ? options.environment.at(name) : assignment.substr(equals + 1);
}

void add_waiver(Options& options, const std::string& waiver) {
  audit::validate_waivers({waiver});
  options.waivers.push_back(waiver);
}

void set_deadline_option(Options& options, const std::string& duration) {
  options.deadline = parse_deadline(duration);
}

void set_manylinux(Options& options, const std::string& policy) {
  wheel::find_policy(policy, spec::Platform{options.build_platform}.architecture());
  options.wheel.manylinux = policy;
}

std::vector<Setting> make_settings() {
  using enum Setting::Group;
  using enum Setting::Trait;
  using Wheel = WheelOptions;
  return {
      {build, Kind::list, "--format,--package-format", "LIST",
       "Of tar.bz2, conda and wheel (default: tar.bz2, or wheel for a Python project)", add_formats,
       [](Options& options) { options.formats.clear(); }},
      stored(build, &Options::compression_level, "--compression-level", "N", "The compressor's level"),
      stored(build, &Options::auto_select, "--auto-select", "", "Let installers choose among CPU and CUDA builds"),
      stored(build, &Options::slice, "--slice", "", "The same, and add a smaller package for each GPU family"),
      stored(runner, &Options::channels, "-c,--channel", "CHANNEL", "Search this channel before those of .condarc",
             address),
      stored(runner, &Options::override_channels, "--override-channels", "",
             "Search only the output folder and the channels of -c"),
      stored(runner, &Options::output_folder, "--output-folder", "DIR",
             "Where packages go, and are looked for first (default: dist)", plan_wide),
      stored(runner, &Options::runner, "--runner", join(runner::runner_choices(), "|"), "Where scripts run"),
      stored(runner, &Options::image, "--image", "IMAGE", "Run scripts in this Docker image"),
      stored(runner, &Options::msvc, "--msvc", "DIR", "For win-64, your own MSVC and Windows SDK in place of MinGW",
             address),
      {runner, Kind::text, "--pull", "never|missing|always", "When to pull the image (default: missing)", set_pull,
       nullptr, incidental},
      {runner, Kind::list, "-e,--env", "NAME[=VALUE]", "Set a variable for scripts and tests", add_variable},
      stored(runner, &Options::network, "--network", "", "Let scripts and tests use the network"),
      stored(runner, &Options::gpus, "--gpus", "", "Hand this machine's GPUs to the tests, and run those that need one",
             incidental),
      stored(build, &Options::jobs, "-j,--jobs", "N", "Files to compile at once (default: what cores and memory allow)",
             incidental),
      stored(build, &Options::parallel, "--parallel", "N",
             "Variants and recipes to work on at once (default: 2 to 4, by cores)", plan_wide),
      {build, Kind::flag, "--no-test", "", "Do not run the packages' tests",
       [](Options& options, const std::string& on) { options.test = on != "true"; }},
      stored(build, &Options::skip_existing, "--skip-existing", "",
             "Skip what the output folder or a channel has under the same name", incidental),
      {build, Kind::list, "--waive", "CHECK[:FILES]", "Let the audit pass despite this check", add_waiver},
      stored(build, &Options::no_cache, "--no-cache", "", "Neither use nor keep cached packages and compiler output",
             incidental),
      stored(build, &Options::explain, "--explain", "", "Say what kept a cached package or object from being used",
             incidental),
      {build, Kind::text, "--deadline", "DURATION",
       "End within this time, such as 5h30m, with status 75; the same command then goes on", set_deadline_option,
       nullptr, incidental | plan_wide},
      stored(indexes, &Wheel::index_url, "--index-url", "URL", "pip's index, in place of that in your pip settings",
             address),
      stored(indexes, &Wheel::extra_index_urls, "--extra-index-url", "URL", "A further index for pip", address),
      stored(indexes, &Wheel::find_links, "--find-links", "DIR", "A folder or page of wheels for pip", address),
      stored(indexes, &Wheel::pre, "--pre", "", "Let pip take pre-releases"),
      stored(project, &Wheel::via_sdist, "--via-sdist", "",
             "Build a Python project's sdist first, and the wheel from that"),
      stored(repair, &Wheel::cuda_runtime, "--cuda-runtime", "wheels|bundle|system",
             "Where a wheel gets cudart, cuBLAS and the like (default: NVIDIA's wheels)"),
      {repair, Kind::text, "--manylinux", "POLICY", "Fail if a wheel needs more than this, such as 2_28",
       set_manylinux},
      stored(repair, &Wheel::bundle, "--bundle", "PATTERN", "A library that a wheel must hold"),
      stored(repair, &Wheel::exclude, "--exclude", "PATTERN", "A library that a wheel leaves to the user's system"),
      stored(repair, &Wheel::strip, "--strip", "", "Strip a wheel's binaries"),
      {repair, Kind::flag, "--no-local-version", "", "Leave +cu126 out of a wheel's version, as PyPI demands",
       [](Options& options, const std::string& on) { options.wheel.local_version = on != "true"; }},
      stored(project, &Wheel::architectures_in_version, "--arch-in-version", "",
             "Name the GPU architectures in a wheel's local version"),
  };
}

}  // namespace

void check_variable_name(const std::string& name) {
  static const Regex valid("[A-Za-z_][A-Za-z0-9_]*");
  if (!valid.full_match(name)) throw InputError(fmt::format("'{}' is not a name for an environment variable", name));
}

std::string Setting::flag() const {
  return split(flags.substr(flags.find("--")), ',').front();
}

std::string Setting::key() const {
  // A plan's own `exclude` takes cells out of its matrix.
  return flag() == "--exclude" ? "exclude_libraries" : replace_all(flag().substr(2), "-", "_");
}

const std::vector<Setting>& settings() {
  static const std::vector<Setting> all = make_settings();
  return all;
}

void check_settings(const Options& options) {
  if (!options.compression_level) return;
  for (const auto format : options.formats.empty() ? std::vector{archive::Format::tar_bz2} : options.formats)
    pack::check_level(format, *options.compression_level);
}

}  // namespace pkgbuild::build
