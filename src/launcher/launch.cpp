#include "launch.hpp"

#include <algorithm>
#include <filesystem>
#include <future>
#include <system_error>

#include "digest.hpp"
#include "execute.hpp"
#include "pipeline.hpp"

namespace pkgbuild::launcher {
namespace {

/// In an entry, for the output's path: as a file's name, and in the text of the dependency file and of a probe.
const std::string output_mark{"\0output\0", 8};
const std::string dependencies_mark{"\0dependencies\0", 14};

/// Two calls can have the same one, and then take turns.
class ScratchFolder {
 public:
  explicit ScratchFolder(const Context& context)
      : path_(context.scratch), turn_(lock_name(context.session.folder + "/scratch.lock", path_)) {
    std::filesystem::remove_all(path_);
    std::filesystem::create_directory(path_);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

 private:
  std::string path_;
  Descriptor turn_;
};

class CachedCall {
 public:
  explicit CachedCall(const Context& context) : context_(context) {}

  Outcome run() {
    Descriptor turn = store_.lock(context_.key);
    if (auto outcome = restore()) return *outcome;
    // Calls with one key differ if their headers do, as with two Pythons. So the first says what it has read, once it
    // has preprocessed, and only those who would read the same wait for its end.
    const std::string claims = digest_of("claim " + context_.key);
    const auto holds_here = [&](const Entry& entry) { return first_change(entry.observations, context_.view).empty(); };
    const auto claim = store_.find(claims, holds_here, Store::Reach::local);
    if (claim) {
      turn = {};
      turn = store_.lock(claim->exact);
      if (auto outcome = restore()) return *outcome;
    }
    const ScratchFolder scratch(context_);
    if (call_.treatment == Call::Treatment::whole) return finish(run_whole());
    return finish(run_in_steps([&](const Observations& observations) {
      if (claim) return;
      const std::string name = digest_of(claims + std::to_string(microseconds_now()));
      Descriptor own = store_.lock(name);
      store_.add(claims, {.observations = observations, .exact = name}, Store::Reach::local);
      turn = std::move(own);
    }));
  }

 private:
  std::optional<Outcome> restore() {
    const auto entry = store_.find(context_.key, [&](const Entry& candidate) {
      const std::string change = first_change(candidate.observations, context_.view);
      if (cause_.empty()) cause_ = change;
      return change.empty();
    });
    if (!entry) return std::nullopt;
    for (const auto& [name, stored] : entry->files) {
      if (name == dependencies_mark) {
        restore_file(call_.dependency_file, replaced(stored, output_mark, call_.output));
      } else {
        restore_file(name == output_mark ? call_.output : name, stored);
      }
    }
    note(Event::Kind::hit, "");
    return Outcome{0, entry->output, entry->error};
  }

  [[nodiscard]] Compiled run_whole() const {
    Work work{.process = context_.process(call_.given), .source = call_.source, .title = "compiler"};
    work.process.observe = context_.session.uses_cache;
    Trace trace = execute(context_.session, work, context_.view);
    Compiled compiled{.entry = {.output = trace.output, .error = trace.error, .files = files_left(trace, context_)},
                      .status = trace.status,
                      .has_run = true,
                      .blind_spot = trace.blind_spot};
    compiled.entry.observations = own_observations(std::move(trace), work.process.command);
    if (!compiled.entry.files.empty()) bind_to(compiled.entry.observations, context_.view, "output");
    return compiled;
  }

  /// Of the driver. It also looks at the output's folder, which the key leaves out.
  [[nodiscard]] Observations own_observations(Trace trace, const Strings& command) const {
    std::erase_if(trace.uses, [&](const auto& use) {
      const std::string path = use.first.substr(1);
      return path.starts_with(context_.scratch) || path == call_.output || path == call_.dependency_file ||
             (use.second == "folder" && call_.output.starts_with(path));
    });
    generalise(trace.uses, context_.view, command, [](std::string_view /*folder*/) { return true; });
    return std::move(trace.uses);
  }

  [[nodiscard]] Compiled run_in_steps(const std::function<void(const Observations&)>& on_preprocessed) const {
    if (!call_.offloads) {
      return run_pipeline(context_, plain_pipeline(call_, context_.compiler.name, context_.scratch), on_preprocessed);
    }
    Process dry_run = context_.process(dry_run_arguments(call_, context_.scratch, context_.seed));
    dry_run.observe = context_.session.uses_cache;
    Trace driver = trace(dry_run);
    if (driver.status != 0) throw Unsupported("its dry run failed");
    const Pipeline pipeline = read_dry_run(call_, driver.error, context_.scratch, contents_of);
    observe(driver, dry_run, context_.view);
    Compiled compiled = run_pipeline(context_, pipeline, on_preprocessed);
    if (!driver.blind_spot.empty()) compiled.blind_spot = driver.blind_spot;
    compiled.entry.observations.merge(own_observations(std::move(driver), {}));
    return compiled;
  }

  Outcome finish(Compiled compiled) const {
    Entry& entry = compiled.entry;
    Outcome outcome{compiled.status, entry.output, entry.error};
    if (compiled.status != 0 || !context_.session.uses_cache) {
      note(Event::Kind::uncached, "");
      return outcome;
    }
    if (auto stored = stored_form(call_.output)) entry.files[output_mark] = std::move(*stored);
    if (!call_.is_probe && call_.output.contains('/') && tells(entry, call_.output)) {
      bind_to(entry.observations, context_.view, "output");
    }
    if (const auto stored = stored_form(call_.dependency_file)) {
      // Only the first word can be the output, and the key says whether it is.
      const bool is_target = std::string_view(*stored).substr(1).starts_with(call_.output);
      entry.files[dependencies_mark] =
          is_target ? "-" + output_mark + stored->substr(1 + call_.output.size()) : *stored;
      if (!is_target || holds(entry.files[dependencies_mark], call_.output)) {
        bind_to(entry.observations, context_.view, "output");
      }
    }
    if (compiled.blind_spot.empty() && entry.files.contains(output_mark)) store_.add(context_.key, std::move(entry));
    const std::string cause = cause_.empty() ? "no call with these arguments and variables is cached" : cause_;
    note(compiled.has_run ? Event::Kind::miss : Event::Kind::hit,
         compiled.blind_spot.empty() ? cause : compiled.blind_spot);
    return outcome;
  }

  void note(Event::Kind kind, const std::string& text) const {
    // CMake's program that names the compiler is no file of the project's.
    if (call_.is_probe && call_.source.contains("CompilerId")) return;
    report(
        context_.session,
        {.kind = kind, .source = call_.source, .text = text, .start = start_, .duration = microseconds_now() - start_});
  }

  const Context& context_;
  const Call& call_ = context_.call;
  const Store& store_ = context_.store;
  std::string cause_;
  std::uint64_t start_ = microseconds_now();
};

Outcome run_uncached(const Session& session, const RealCompiler& compiler, const Call& call,
                     const StringMap& environment, const std::string& reason) {
  const bool links = reason.empty();
  Work work{.process = {.program = compiler.program,
                        .command = {compiler.name},
                        .environment = environment,
                        .observe = false},
            .source = links ? call.output : call.source,
            .title = links ? "linker" : "compiler"};
  Strings& command = work.process.command;
  command.insert(command.end(), call.given.begin(), call.given.end());
  // nvcc otherwise writes its process number into the object.
  const bool makes_object = call.find("-c") != nullptr || call.find("-dc") != nullptr;
  if (compiler.kind == Compiler::nvcc && makes_object && call.find("-keep") == nullptr &&
      call.find("-save-temps") == nullptr && call.find("-objtemp") == nullptr) {
    command.emplace_back("--objdir-as-tempdir");
  }
  Trace trace = execute(session, work, {});
  if (!links) {
    report(session, {.kind = Event::Kind::uncached, .source = call.source, .text = trace.status == 0 ? reason : ""});
  }
  return {trace.status, std::move(trace.output), std::move(trace.error)};
}

/// gcc and clang go on after a source that fails, and nvcc does not.
Outcome run_each(const Session& session, const RealCompiler& compiler, const Call& call, const StringMap& environment) {
  const std::vector<Strings> calls = one_for_each_source(call);
  std::set<std::string> outputs;
  std::vector<Call> parsed;
  for (const Strings& given : calls) {
    outputs.insert(parsed.emplace_back(parse_call(compiler.kind, given, environment, contents_of)).output);
  }
  const bool in_order = compiler.kind == Compiler::nvcc || outputs.size() != calls.size();
  const std::size_t at_once = in_order ? 1 : std::max<std::size_t>(session.jobs + session.jobs_elsewhere, 1);
  std::vector<std::future<Outcome>> started;
  Outcome all;
  for (std::size_t index = 0; index < parsed.size(); ++index) {
    while (started.size() < std::min(index + at_once, parsed.size())) {
      const Call& one = parsed[started.size()];
      started.push_back(std::async(std::launch::async, [&] { return launch(session, compiler, one, environment); }));
    }
    const Outcome outcome = started[index].get();
    all = {std::max(all.status, outcome.status), all.output + outcome.output, all.error + outcome.error};
    if (all.status != 0 && compiler.kind == Compiler::nvcc) break;
  }
  return all;
}

}  // namespace

Outcome launch(const Session& session, const RealCompiler& compiler, const Call& call, const StringMap& environment) {
  if (call.treatment == Call::Treatment::split) return run_each(session, compiler, call, environment);
  std::string reason = call.reason;
  // Only nvcc's and clang's steps make an object differ from the bare compiler's, in the names that those vary.
  if (!session.uses_cache && !call.offloads && session.jobs_elsewhere == 0 &&
      call.treatment != Call::Treatment::uncached) {
    reason = "the cache is off";
  } else if (call.treatment != Call::Treatment::uncached) {
    try {
      const Context context(session, compiler, call, environment);
      return CachedCall(context).run();
    } catch (const StepKilled& killed) {
      return {137, "", std::string(killed.what()) + " of " + call.source + " was killed, even when it ran alone\n"};
    } catch (const Unsupported& obstacle) {
      reason = obstacle.what();
    } catch (const std::exception& error) {
      reason = std::string("pkgbuild's launcher met an error: ") + error.what();
    }
  }
  return run_uncached(session, compiler, call, environment, reason);
}

}  // namespace pkgbuild::launcher
