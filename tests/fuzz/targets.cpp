#include "targets.hpp"

#include <algorithm>
#include <ranges>
#include <source_location>

#include "base/environment_file.hpp"
#include "binary/kernels.hpp"
#include "binary/loose_code.hpp"
#include "binary/pe_edit.hpp"
#include "binary/prune.hpp"
#include "binary/symbol_table.hpp"
#include "channel/dependency.hpp"
#include "env/condarc.hpp"
#include "launcher/options.hpp"
#include "launcher/preprocessed.hpp"
#include "launcher/session.hpp"
#include "launcher/steps.hpp"
#include "pkgbuild/binary/device_code.hpp"
#include "pkgbuild/binary/elf.hpp"
#include "pkgbuild/binary/pe.hpp"
#include "pkgbuild/jinja/template.hpp"
#include "pkgbuild/nightly/cron.hpp"
#include "pkgbuild/variant/selectors.hpp"
#include "pkgbuild/yaml/node.hpp"
#include "recipe/python/cibuildwheel.hpp"
#include "recipe/python/remote.hpp"
#include "recipe/python/toml.hpp"

namespace pkgbuild::fuzz {
namespace {

constexpr auto origin = "input";

void expect(bool holds, const std::source_location& where = std::source_location::current()) {
  if (!holds) throw std::logic_error(fmt::format("{}:{} does not hold", where.file_name(), where.line()));
}

bool lies_in(std::string_view whole, std::string_view part) {
  return part.empty() || (part.data() >= whole.data() && part.data() + part.size() <= whole.data() + whole.size());
}

jinja::Context context_of(variant::Names names) {
  return {.lookup = [names = std::move(names)](std::string_view name) -> std::optional<jinja::Value> {
    const auto found = names.find(name);
    return found == names.end() ? std::nullopt : std::optional(found->second);
  }};
}

/// The length picks the dialect, and whatever the template includes is the template itself.
void render_template(std::string_view text) {
  jinja::Context context = context_of({{"version", "3.10"}, {"number", 7}, {"items", Strings{"a", "é"}}});
  context.minijinja = text.size() % 4 == 1;
  context.lenient = text.size() % 4 == 2;
  context.load = [&](const std::string& name) { return jinja::SourceText{.text = std::string(text), .file = name}; };
  const jinja::Rendered rendered = jinja::Template(text, {.file = origin, .line = 1}).render(context);
  expect(std::ssize(rendered.origins) == std::ranges::count(rendered.text, '\n') + 1);
}

void select_and_parse(std::string_view text) {
  jinja::Context context = context_of(variant::selector_names("linux-64", "linux-64", {{"CU_VERSION", "cu126"}}));
  context.known_names = [] { return Strings{"linux", "win"}; };
  Reporter silent;
  const auto locate = [](int line) { return Location{.file = origin, .line = line}; };
  const variant::Selection selection = variant::select_lines(text, locate, context, silent);
  expect(lines(selection.text).size() == lines(text).size());
  yaml::dump(yaml::parse(selection.text, origin, {.last_duplicate_wins = true}));
}

void open_device_code(std::string_view bytes) {
  for (const binary::Container& container : binary::read_device_code(bytes, origin)) {
    expect(lies_in(bytes, container.bytes));
    binary::sample_kernel(container, origin);
    expect(binary::kernels_by_image(container, origin).size() == container.images.size());
    for (const binary::DeviceImage& image : container.images) {
      expect(lies_in(bytes, image.payload));
      binary::toolkit_of(image, origin);
    }
  }
}

/// Or a static library of them.
void open_elf(std::string_view bytes) {
  open_device_code(bytes);
  if (!binary::is_elf(bytes)) return;
  for (const binary::Section& section : binary::read_elf(bytes, origin).sections) expect(lies_in(bytes, section.bytes));
  for (const binary::Symbol& symbol : binary::dynamic_symbols(bytes, origin)) expect(lies_in(bytes, symbol.name));
}

void look_up_symbols(std::string_view bytes) {
  const binary::SymbolTable symbols(bytes, origin);
  for (const binary::Import& import : symbols.imports()) {
    expect(lies_in(bytes, import.name) && lies_in(bytes, import.version) && lies_in(bytes, import.library));
    static_cast<void>(symbols.defines(import.name, import.version));
  }
  for (const binary::Symbol& symbol : binary::dynamic_symbols(bytes, origin))
    static_cast<void>(symbols.defines(symbol.name));
}

void open_loose_code(std::string_view bytes) {
  const auto container = binary::read_loose_code(bytes, origin);
  if (!container) return;
  expect(container->images.size() == 1 && !container->images.front().architecture.empty());
  binary::toolkit_of(container->images.front(), origin);
  for (const binary::Kernel& kernel : binary::kernels_of(*container, origin)) expect(kernel.name.size() < bytes.size());
}

void open_pe(std::string_view bytes) {
  for (const binary::Section& section : binary::read_pe(bytes, origin).sections) expect(lies_in(bytes, section.bytes));
  open_device_code(bytes);
}

/// Reads a file that an editor wrote, which must not be refused.
binary::Pe reread_pe(std::string_view bytes) {
  try {
    return binary::read_pe(bytes, origin);
  } catch (const InputError& error) {
    throw std::logic_error(error.what());
  }
}

/// The length picks the edit. Sections change only in the addresses of the new names.
void edit_pe(std::string_view bytes) {
  binary::Pe expected = binary::read_pe(bytes, origin);
  const bool renames = bytes.size() % 2 == 0;
  StringMap renamed;
  std::ptrdiff_t may_change = 0;
  for (Strings* dlls : {&expected.imports, &expected.delayed_imports}) {
    for (std::string& dll : *dlls) {
      if (!renames || dll.size() % 3 != 0) continue;
      dll = renamed[lower(dll)] = "new-" + lower(dll);
      may_change += 4;
    }
  }
  const std::string result =
      renames ? binary::rename_imports(bytes, renamed, origin) : binary::without_debug_sections(bytes, origin);
  const binary::Pe edited = reread_pe(result);
  expect(edited.imports == expected.imports && edited.delayed_imports == expected.delayed_imports);
  expect(renames ? edited.sections.size() == expected.sections.size() + 1 : result.size() <= bytes.size());
  for (const auto& [before, after] : std::views::zip(expected.sections, edited.sections)) {
    expect(after.address == before.address && after.bytes.size() == before.bytes.size());
    may_change -= std::ranges::count(std::views::zip_transform(std::equal_to(), before.bytes, after.bytes), false);
  }
  expect(may_change >= 0);
}

/// Keeps the images of an architecture that the length picks. The result is a file with just those, or the same file.
void prune_and_reread(std::string_view bytes) {
  const auto keep = [&](const binary::Container& container) {
    std::vector<bool> kept;
    for (std::size_t i = 0; i < container.images.size(); ++i) kept.push_back((i + bytes.size()) % 3 == 0);
    return kept;
  };
  const std::vector<binary::Container> before = binary::read_device_code(bytes, origin);
  const binary::Pruned pruned = binary::prune_device_code(bytes, origin, before, keep);
  expect(pruned.bytes.size() <= bytes.size());
  const std::string result = pruned.bytes.text();
  expect(pruned.changed || result == bytes);
  const std::vector<binary::Container> after = binary::read_device_code(result, origin);
  expect(after.size() == before.size());
  binary::registered_containers(result, origin);
  for (const auto& [whole, cut] : std::views::zip(before, after)) {
    expect(cut.images.size() == whole.images.size() || std::ssize(cut.images) == std::ranges::count(keep(whole), true));
  }
}

/// What is written for cron must fire when the plan's own text does.
void rewrite_cron(std::string_view text) {
  const nightly::Cron cron = nightly::parse_cron(text);
  const nightly::Cron rewritten = nightly::parse_cron(to_string(cron));
  UnixTime time = 1'800'000'000;
  for (int firing = 0; firing < 3; ++firing) {
    const UnixTime next = next_after(cron, time);
    expect(next > time && next == next_after(rewritten, time) && is_due(cron, next));
    time = next;
  }
  expect(!systemd_calendars(cron).empty());
}

/// The first line is a call, and the whole is its dry run, its preprocessed text, its response file and its events.
void read_compiler_texts(std::string_view text) {
  const std::string first(text.substr(0, text.find('\n')));
  const auto read = [&](const std::string& name) { return std::optional<std::string>(name == "more" ? "-O2" : name); };
  const auto compiler = first.contains(".hip") ? launcher::Compiler::hipcc : launcher::Compiler::nvcc;
  const launcher::Call call = parse_call(compiler, words(first), {}, read);
  const launcher::Preprocessed preprocessed = launcher::read_preprocessed(text);
  expect(!nvcc_dependency_file(call, {&preprocessed}).empty() &&
         launcher::without_comments(text).size() <= text.size() + 1);
  expect(launcher::unpack(launcher::pack(key_arguments(call))) == key_arguments(call));
  std::string_view events = text;
  launcher::take_events(events);
  if (call.treatment == launcher::Call::Treatment::split) one_for_each_source(call);
  try {
    dry_run_arguments(call, "/s", "seed");
    const launcher::Pipeline pipeline = read_dry_run(call, text.substr(first.size()), "/s", read);
    for (std::size_t index = 0; index < pipeline.steps.size(); ++index) {
      const launcher::Step& step = pipeline.steps[index];
      expect(std::ranges::all_of(step.after, [&](std::size_t other) { return other < index; }));
      key_arguments(step, read_arguments(launcher::Compiler::gcc, step.command, {}, read), true);
    }
  } catch (const launcher::Unsupported& obstacle) {
    throw InputError(obstacle.what());
  }
}

void read_environment_file(std::string_view text) {
  Reporter silent;
  for (const auto& [name, value] : with_environment_file({{"PATH", "/bin"}}, text, origin, silent)) {
    expect(!name.empty() && !name.contains('=') && !value.contains('\0'));
  }
}

void rewrite_dependency(std::string_view text) {
  const auto dependency = channel::CondaDependency::parse(text);
  expect(dependency.in_brackets().starts_with(dependency.name));
  expect(dependency.unconditional().size() <= dependency.in_brackets().size());
}

/// A file that comes twice says nothing new.
void merge_condarc(std::string_view text) {
  const auto channels = [&](int copies) {
    env::Condarc condarc({{"HOST", "$HOST"}, {"CONDA_CHANNELS", "a,b"}});
    for (int copy = 0; copy < copies; ++copy) condarc.add_text(text, origin);
    condarc.add_variables("CONDA_");
    std::ignore = condarc.value("ssl_verify");
    std::ignore = condarc.map("proxy_servers");
    condarc.require_allowed({"a"}, [](const std::string& name) { return Strings{name}; });
    return yaml::Node::list(condarc.list("channels")).texts();
  };
  expect(channels(1) == channels(2));
}

/// A pyproject.toml, and after a form feed the value of some CIBW_ variables.
void translate_cibuildwheel(std::string_view text) {
  const std::size_t end = std::min(text.find('\f'), text.size());
  const recipe::python::Project project{
      .folder = "/nonexistent", .pyproject = recipe::python::parse_toml_tree(text.substr(0, end), origin), .name = "a"};
  Environment variables;
  for (const char* name : {"CIBW_ENVIRONMENT", "CIBW_CONFIG_SETTINGS", "CIBW_TEST_REQUIRES_LINUX"}) {
    if (end < text.size()) variables[name] = text.substr(end + 1);
  }
  Reporter silent;
  const yaml::Node settings = cibuildwheel_settings(project, "cp312-manylinux_x86_64", variables, silent);
  for (const auto& [name, value] : settings["environment"].text_map())
    expect(!name.empty() && !name.contains('=') && name != "CUDA_HOME");
}

void read_project_name(std::string_view text) {
  const std::string recipe(trim(text));
  if (!recipe::python::is_remote(recipe)) return;
  recipe::python::remote_name(recipe);
  if (const auto project = recipe::python::parse_git_project(recipe)) {
    expect(!project->git.url.starts_with('-') && !project->subdirectory.is_absolute());
    expect(!std::ranges::contains(project->subdirectory, ".."));
  }
}

}  // namespace

const std::map<std::string_view, Target>& targets() {
  static const std::map<std::string_view, Target> all = {{"launcher", read_compiler_texts},
                                                         {"jinja", render_template},
                                                         {"selectors", select_and_parse},
                                                         {"elf", open_elf},
                                                         {"pe", open_pe},
                                                         {"pe_edit", edit_pe},
                                                         {"fatbin", open_device_code},
                                                         {"hip_bundle", open_device_code},
                                                         {"cron", rewrite_cron},
                                                         {"prune", prune_and_reread},
                                                         {"symbols", look_up_symbols},
                                                         {"loose_code", open_loose_code},
                                                         {"env_file", read_environment_file},
                                                         {"condarc", merge_condarc},
                                                         {"cibuildwheel", translate_cibuildwheel},
                                                         {"project_name", read_project_name},
                                                         {"dependency", rewrite_dependency}};
  return all;
}

}  // namespace pkgbuild::fuzz
