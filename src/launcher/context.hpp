#pragma once

#include "call.hpp"
#include "store.hpp"

namespace pkgbuild::launcher {

/// The compiler that the launcher stands for.
struct RealCompiler {
  Compiler kind = Compiler::gcc;
  std::string program;
  /// Its argv[0], from which it finds its other parts.
  std::string name;
};

/// All that is settled about a call before anything runs.
struct Context {
  Context(const Session& session, RealCompiler compiler, Call call, StringMap environment);

  /// The call as it was given, or with other arguments.
  [[nodiscard]] Process process(const Strings& arguments) const;
  /// The words with the view's folders as marks.
  [[nodiscard]] Strings with_marks(Strings words) const;

  const Session& session;
  Store store{session};
  RealCompiler compiler;
  Call call;
  /// For all that it runs: with TMPDIR set to `scratch`.
  StringMap environment;
  View view;
  /// What all keys start with: this program, the variables that a compiler's parts read, and the CPU if it matters.
  std::string basis;
  /// Of the whole call.
  std::string key;
  /// Differs between the objects of a library, but not with the list of architectures.
  std::string seed;
  /// For intermediate files. Its name follows from the key, since debug information holds it.
  std::string scratch;
};

/// Tells a launcher that another one has started it, as nvcc starts the host compiler.
inline constexpr const char* nested_variable = "PKGBUILD_LAUNCHED";

/// What a process has left besides its scratch folder, the output and the dependency file: by path, in the form of
/// `Entry::files`.
StringMap files_left(const Trace& trace, const Context& context);
/// Nothing unless it is a regular file.
std::optional<std::string> stored_form(const std::string& path);
void restore_file(const std::string& path, std::string_view stored);
/// Whether its messages or files hold the text.
bool tells(const Entry& entry, std::string_view text);

}  // namespace pkgbuild::launcher
