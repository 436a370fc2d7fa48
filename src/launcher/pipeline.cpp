#include "pipeline.hpp"

#include <algorithm>
#include <future>
#include <mutex>
#include <ranges>

#include "digest.hpp"
#include "execute.hpp"
#include "options.hpp"
#include "preprocessed.hpp"

namespace pkgbuild::launcher {
namespace {

/// In a stored file, for the path of nvcc's stub, which changes with the list of architectures.
constexpr std::string_view stub_mark{"\0stub\0", 6};

bool names_the_stub(const std::string& path) {
  return path.contains(".cudafe1.");
}

struct StepResult {
  /// Its files are only those that no step names.
  Entry entry;
  int status = 0;
  bool has_run = false;
  /// Whether it was restored from code that lay on other lines, so that its files' line numbers are old.
  bool has_moved = false;
  std::string blind_spot;
  /// These two are a preprocessor's. The second has the observations as they were made.
  Preprocessed text;
  Observations uses;
};

/// A step's key, and what it leaves out.
struct StepKey {
  std::string digest;
  std::string exact;
  std::uint64_t input_size = 0;
};

class PipelineRun {
 public:
  PipelineRun(const Context& context, const Pipeline& pipeline,
              const std::function<void(const Observations&)>& on_preprocessed)
      : context_(context), pipeline_(pipeline), on_preprocessed_(on_preprocessed), results_(steps_.size()) {
    for (const Step& step : steps_) {
      const Strings words(step.command.begin() + (step.command.empty() ? 0 : 1), step.command.end());
      arguments_.push_back(read_arguments(Compiler::gcc, words, {}, contents_of));
      if (step.kind == Step::Kind::compile) detail_ = std::max(detail_, detail_of(arguments_.back()));
    }
    for (const auto& [name, value] : pipeline.variables) {
      // The others are only the driver's own notes, or its user's, in quotes.
      if (name.ends_with("PATH") || name.ends_with("_DIR")) environment_[name] = value;
    }
  }

  Compiled run() {
    run_steps();
    // The host compiler's warnings would name the old lines.
    const auto warns_of_old_lines = [&](std::size_t index) {
      return steps_[index].is_compiler && !results_[index].entry.error.empty() &&
             std::ranges::any_of(steps_[index].after, [&](std::size_t other) { return results_[other].has_moved; });
    };
    if (std::ranges::any_of(std::views::iota(0UZ, steps_.size()), warns_of_old_lines)) {
      wants_exact_ = true;
      run_steps();
    }
    Compiled compiled{.entry = {.error = pipeline_.warnings}};
    for (std::size_t index = 0; index < steps_.size(); ++index) add_to(compiled, index);
    return compiled;
  }

 private:
  void run_steps() {
    std::vector<std::shared_future<void>> ends;
    ends.reserve(steps_.size());
    for (std::size_t index = 0; index < steps_.size(); ++index) {
      std::vector<std::shared_future<void>> needed;
      for (const std::size_t other : steps_[index].after) needed.push_back(ends[other]);
      ends.push_back(std::async(std::launch::async, [this, index, needed] {
        for (const auto& end : needed) end.get();
        if (steps_[index].kind == Step::Kind::compile) {
          results_[index] = compile(index);
        } else if (!wants_exact_) {
          results_[index] =
              steps_[index].kind == Step::Kind::dependencies ? write_dependencies(index) : preprocess(index);
        }
      }));
    }
    for (const auto& end : ends) end.wait();
    for (const auto& end : ends) end.get();
  }

  void add_to(Compiled& compiled, std::size_t index) {
    StepResult& result = results_[index];
    compiled.entry.observations.merge(result.entry.observations);
    compiled.entry.files.merge(result.entry.files);
    if (steps_[index].kind != Step::Kind::preview) {
      compiled.entry.output += result.entry.output;
      compiled.entry.error += result.entry.error;
    }
    compiled.status = std::max(compiled.status, result.status);
    compiled.has_run = compiled.has_run || result.has_run;
    if (!result.blind_spot.empty()) compiled.blind_spot = result.blind_spot;
    if (result.text.tells_time) compiled.blind_spot = "it holds a date or a time";
  }

  [[nodiscard]] Work work_for(const Step& step) const {
    Work work{.process = {.command = step.command, .environment = environment_},
              .source = context_.call.source,
              .title = step.title};
    work.process.observe = context_.session.uses_cache || context_.session.jobs_elsewhere != 0;
    work.process.program = context_.call.offloads ? find_on_path(step.command.front(), value_of(environment_, "PATH"))
                                                  : context_.compiler.program;
    return work;
  }

  Trace run_step(const Step& step, const Work& work) const {
    Trace trace = execute(context_.session, work, context_.view);
    const bool is_the_call = step.kind == Step::Kind::compile && !context_.call.offloads;
    if (trace.status != 0 && !is_the_call && !trace.killed) throw Unsupported("its step " + step.title + " failed");
    if (trace.status != 0 && !is_the_call) throw StepKilled(step.title);
    // A program that is put earlier on PATH would take its place.
    for (const std::string& folder : split_at(value_of(environment_, "PATH"), ':')) {
      const std::string path = folder + "/" + step.command.front();
      if (!context_.call.offloads || step.command.front().contains('/') || path == work.process.program) break;
      if (stamp_of(path) == "-") trace.uses[name_of(Use::probe, path)] = "-";
    }
    for (const std::string& input : step.inputs) trace.uses.erase(name_of(Use::read, input));
    for (const std::string& path : {context_.call.output, context_.call.dependency_file}) {
      for (const Use use : {Use::probe, Use::link}) trace.uses.erase(name_of(use, path));
    }
    const auto unknown = trace.uses.lower_bound(name_of(Use::read, context_.scratch + "/"));
    if (unknown != trace.uses.end() && unknown->first.starts_with(name_of(Use::read, context_.scratch + "/"))) {
      throw Unsupported("its step " + step.title + " reads " + file_name(unknown->first) + " without naming it");
    }
    return trace;
  }

  /// Takes what is common to all kinds of steps from the trace.
  [[nodiscard]] StepResult result_of(Trace trace) const {
    StepResult result{.status = trace.status, .blind_spot = trace.blind_spot};
    result.entry.files = files_left(trace, context_);
    result.entry.observations = std::move(trace.uses);
    result.entry.output = std::move(trace.output);
    result.entry.error = std::move(trace.error);
    if (!result.entry.files.empty()) bind_to(result.entry.observations, context_.view, "output");
    return result;
  }

  StepResult preprocess(std::size_t index) {
    const Step& step = steps_[index];
    StepResult result = result_of(run_step(step, work_for(step)));
    const auto text = step.outputs.empty() ? std::nullopt : contents_of(step.outputs.back());
    if (!text) throw Unsupported("its preprocessor wrote no text");
    result.text = read_preprocessed(*text);
    if (step.kind == Step::Kind::preview) result.uses = result.entry.observations;
    generalise(result.entry.observations, context_.view, step.command,
               [&](std::string_view folder) { return detail_ == Detail::command || tells(result.entry, folder); });
    if (result.blind_spot.empty()) std::call_once(first_text_, on_preprocessed_, result.entry.observations);
    return result;
  }

  StepResult write_dependencies(std::size_t index) const {
    std::vector<const Preprocessed*> texts;
    for (const std::size_t other : steps_[index].after) texts.push_back(&results_[other].text);
    put_file(context_.call.dependency_file, nvcc_dependency_file(context_.call, texts));
    return {};
  }

  /// A compiler that reads the source sees more than its preview shows: macros, columns and some comments, which change
  /// warnings and debug information; and files such as its own, which are no headers.
  void add_preview(const StepResult& preview, Strings& fields, Strings& exact) const {
    Observations others = preview.uses;
    const bool sees_comments = std::ranges::contains(context_.call.given, "-Wimplicit-fallthrough=1");
    for (const auto& [path, is_system] : preview.text.files) {
      const std::string name = name_of(Use::read, path);
      others.erase(name);
      exact.push_back(state_of(name, context_.view));
      if (sees_comments) fields.push_back(exact.back());
      if (!is_system) fields.push_back(digest_of(without_comments(contents_of(path).value_or(""))));
    }
    for (const auto& [name, state] : others) {
      if (name[0] == static_cast<char>(Use::read) || name[0] == static_cast<char>(Use::run)) fields.push_back(state);
    }
    fields.insert(fields.end(), {preview.text.code_digest, preview.entry.error});
    exact.push_back(preview.text.exact_digest);
  }

  /// Whether the step's preview shows the whole effect of its macros and include folders.
  [[nodiscard]] bool is_shown_by_preview(const Step& step) const {
    return step.preview && !results_[*step.preview].text.includes_files && detail_ != Detail::command;
  }

  [[nodiscard]] StepKey key_of(std::size_t index) const {
    const Step& step = steps_[index];
    const bool is_previewed = is_shown_by_preview(step);
    Strings fields = context_.with_marks(key_arguments(step, arguments_[index], is_previewed));
    fields.insert(fields.end(), {context_.basis, work_for(step).process.program, step.command.front()});
    Strings exact;
    StepKey key;
    for (const std::string& input : step.inputs) {
      const auto writes_it = [&](std::size_t other) { return std::ranges::contains(steps_[other].outputs, input); };
      const Preprocessed& text = results_[*std::ranges::find_if(step.after, writes_it)].text;
      std::string bytes = text.size != 0 ? "" : contents_of(input).value_or("");
      if (names_the_stub(input)) bytes = replaced(bytes, context_.scratch, "");
      fields.push_back(text.size != 0 ? text.code_digest : digest_of(bytes));
      exact.push_back(text.exact_digest);
      // An object names its source. The fatbin's text is large, but takes little memory.
      if (step.is_compiler) fields.push_back(file_name(input));
      if (!input.ends_with(".c")) key.input_size += text.size + bytes.size();
    }
    if (step.preview) {
      add_preview(results_[*step.preview], fields, exact);
      key.input_size += results_[*step.preview].text.size;
    }
    key.digest = digest_of(pack(fields));
    key.exact = digest_of(pack(exact));
    return key;
  }

  StepResult compile(std::size_t index) const {
    const Step& step = steps_[index];
    const StepKey key = key_of(index);
    const Descriptor turn = context_.store.lock(key.digest);
    const auto fits = [&](const Entry& entry) {
      const bool may_move = !entry.is_positional && !wants_exact_ && detail_ == Detail::code;
      return (may_move || entry.exact == key.exact) && first_change(entry.observations, context_.view).empty();
    };
    if (auto entry = context_.store.find(key.digest, fits)) {
      restore(step, *entry);
      report(context_.session, {.kind = Event::Kind::restored, .source = context_.call.source, .text = step.title});
      const bool has_moved = entry->exact != key.exact;
      return {.entry = std::move(*entry), .has_run = wants_exact_ && results_[index].has_run, .has_moved = has_moved};
    }
    Work work = work_for(step);
    work.input_size = key.input_size;
    work.can_travel = step.is_compiler || starts_with_any(step.title, {"cicc", "ptxas", "cudafe", "tileiras"});
    if (std::ranges::contains(step.command, "--gen_module_id_file")) steady_module_id(step, key, work.process);
    if (detail_ != Detail::code && step.title.starts_with("ptxas")) {
      work.process.steady_outside = folder_of(folder_of(context_.compiler.program)) + "/";
    }
    StepResult result = result_of(run_step(step, work));
    result.has_run = true;
    if (result.status == 0 && context_.session.uses_cache) keep(step, key, result);
    return result;
  }

  /// Only relocatable device code needs names that differ between two objects of one source. Otherwise they stay the
  /// same when a header changes, so that the PTX can.
  static void steady_module_id(const Step& step, const StepKey& key, Process& process) {
    process.steady_file = word_after(step.command, "--orig_src_file_name");
    const std::string seed = std::ranges::contains(step.command, "--device-c") ? key.digest : digest_of("");
    // Above any real process's number.
    process.steady_pid = (1 << 28) + std::stoi(seed.substr(0, 7), nullptr, 16);
  }

  void restore(const Step& step, Entry& entry) const {
    const std::string stub = word_after(step.command, "--stub_file_name");
    for (std::size_t place = 0; place < step.outputs.size(); ++place) {
      const auto file = entry.files.extract(folder_mark(place));
      if (file.empty()) continue;
      const std::string& path = step.outputs[place];
      restore_file(path, names_the_stub(path) ? replaced(file.mapped(), stub_mark, stub) : file.mapped());
    }
    for (const auto& [path, stored] : entry.files) restore_file(path, stored);
  }

  void keep(const Step& step, const StepKey& key, StepResult& result) const {
    Entry entry = result.entry;
    const bool left_others = !entry.files.empty();
    const std::string stub = word_after(step.command, "--stub_file_name");
    for (std::size_t place = 0; place < step.outputs.size(); ++place) {
      auto stored = stored_form(step.outputs[place]);
      if (stored)
        entry.files[folder_mark(place)] =
            names_the_stub(step.outputs[place]) ? replaced(*stored, stub, stub_mark) : std::move(*stored);
    }
    Observations& observations = entry.observations;
    const bool is_previewed = is_shown_by_preview(step);
    if (is_previewed) {
      const Observations& shown = results_[*step.preview].uses;
      std::erase_if(observations, [&](const auto& use) { return shown.contains(use.first); });
    }
    generalise(observations, context_.view, is_previewed ? Strings() : step.command,
               [&](std::string_view folder) { return detail_ == Detail::command || tells(entry, folder); });
    // Debug information can be compressed, so that no search finds these paths in it.
    const bool is_front_end = starts_with_any(step.title, {"cicc", "ptxas", "cudafe"});
    const bool records_paths = detail_ != Detail::code;
    if (context_.call.offloads && ((records_paths && !is_front_end) || tells(entry, context_.scratch))) {
      bind_to(observations, context_.view, "scratch");
    }
    if (records_paths) bind_to(observations, context_.view, "folder");
    if (detail_ == Detail::command) bind_to(observations, context_.view, "output");
    result.entry.observations = observations;

    // clang names a lambda's type by its position, as in __PRETTY_FUNCTION__.
    entry.exact = key.exact;
    entry.is_positional = !entry.output.empty() || !entry.error.empty() ||
                          (step.preview && (tells(entry, "(lambda at ") || tells(entry, "(unnamed ") ||
                                            tells(entry, "(anonymous struct at ")));
    // A preview knows nothing of a precompiled header, nor of what else the compiler writes about the headers.
    const bool uses_pch = std::ranges::any_of(observations, [](const auto& use) {
      return use.first[0] == static_cast<char>(Use::read) &&
             (use.first.contains(".gch") || use.first.ends_with(".pch"));
    });
    const bool is_unsure = step.preview && (left_others || uses_pch || !results_[*step.preview].blind_spot.empty());
    if (result.blind_spot.empty() && !is_unsure) context_.store.add(key.digest, std::move(entry));
  }

  const Context& context_;
  const Pipeline& pipeline_;
  const std::vector<Step>& steps_ = pipeline_.steps;
  const std::function<void(const Observations&)>& on_preprocessed_;
  std::vector<std::vector<Argument>> arguments_;
  std::vector<StepResult> results_;
  StringMap environment_ = context_.environment;
  Detail detail_ = Detail::code;
  bool wants_exact_ = false;
  std::once_flag first_text_;
};

}  // namespace

Compiled run_pipeline(const Context& context, const Pipeline& pipeline,
                      const std::function<void(const Observations&)>& on_preprocessed) {
  return PipelineRun(context, pipeline, on_preprocessed).run();
}

}  // namespace pkgbuild::launcher
