// libstdc++ has two ABIs for std::string. An extension built with the other one than its framework links without a
// word, and fails on import.
#include <unordered_set>

#include "../demangle.hpp"
#include "checks.hpp"
#include "pkgbuild/base/regex.hpp"
#include "pkgbuild/binary/elf.hpp"

namespace pkgbuild::audit {
namespace {

using Symbols = std::unordered_set<std::string_view>;

bool uses_new_abi(std::string_view symbol) {
  return symbol.contains("cxx11");
}

/// What a function is called under either ABI.
std::string function_name(std::string_view symbol) {
  static const Regex difference(R"(\[abi:cxx11\]|__cxx11::|\(.*)");
  return difference.replace(demangle(symbol), "");
}

/// The libraries that the files need, found in the package or the host environment, each read once.
class Libraries {
 public:
  explicit Libraries(const Subject& subject) : subject_(subject) {}

  const Symbols& defined_by(const std::string& library) {
    const auto [entry, is_new] = symbols_.try_emplace(library);
    const auto file = is_new ? find(library) : std::nullopt;
    if (!file || !fs::is_regular_file(*file)) return entry->second;
    const std::string_view bytes = mappings_.emplace_back(*file).bytes();
    if (!binary::is_elf(bytes)) return entry->second;
    for (const binary::Symbol& symbol : binary::dynamic_symbols(bytes, library)) {
      if (symbol.defined && symbol.name.starts_with("_Z")) entry->second.insert(symbol.name);
    }
    return entry->second;
  }

 private:
  std::optional<fs::path> find(const std::string& library) {
    for (const Binary& binary : subject_.inventory.binaries) {
      if (binary.soname == library || binary.file.filename() == library) return binary.file;
    }
    return subject_.build != nullptr ? subject_.build->find_in_host(library) : std::nullopt;
  }

  const Subject& subject_;
  std::map<std::string, Symbols> symbols_;
  std::vector<MappedFile> mappings_;
};

/// The C++ functions that no directly needed library defines.
/// Those with a version are libstdc++'s own.
std::multimap<std::string, std::string> unresolved_functions(const Binary& binary, Libraries& libraries) {
  std::multimap<std::string, std::string> by_name;
  const MappedFile mapping(binary.file);
  for (const binary::Symbol& symbol : binary::dynamic_symbols(mapping.bytes(), binary.path)) {
    if (symbol.defined || symbol.weak || !symbol.version.empty() || !symbol.name.starts_with("_Z")) continue;
    const auto defines = [&](const std::string& library) {
      return libraries.defined_by(library).contains(symbol.name);
    };
    if (std::ranges::none_of(binary.needed, defines)) by_name.emplace(function_name(symbol.name), symbol.name);
  }
  return by_name;
}

/// A program may define what its plug-in leaves open, so only a function that a library has with the other ABI counts.
std::optional<Finding> find_mismatch(const Binary& binary, Libraries& libraries) {
  const auto unresolved = unresolved_functions(binary, libraries);
  if (unresolved.empty()) return std::nullopt;
  for (const std::string& library : binary.needed) {
    std::map<std::string, bool> twins;
    for (const std::string_view defined : libraries.defined_by(library)) {
      const auto [first, last] = unresolved.equal_range(function_name(defined));
      for (const auto& [name, symbol] : std::ranges::subrange(first, last)) {
        if (uses_new_abi(symbol) != uses_new_abi(defined)) twins[symbol] = uses_new_abi(defined);
      }
    }
    if (twins.empty()) continue;
    return Finding{.file = binary.path,
                   .wanted = fmt::format("-D_GLIBCXX_USE_CXX11_ABI={:d}, as in {}", twins.begin()->second, library),
                   .found = fmt::format("{} of the other ABI, such as {}", count_of(twins.size(), "unresolved symbol"),
                                        demangle(twins.begin()->first))};
  }
  return std::nullopt;
}

}  // namespace

void check_string_abi(const Subject& subject, Report& report) {
  if (subject.claims.kind == Claims::Kind::bare_file) return;
  Libraries libraries(subject);
  for (const Binary& binary : subject.inventory.binaries) {
    if (!binary.loadable) continue;
    try {
      if (auto finding = find_mismatch(binary, libraries)) report.findings.push_back(std::move(*finding));
    } catch (const InputError& error) {
      report.skipped.push_back("string-abi: " + describe(error));
    }
  }
}

}  // namespace pkgbuild::audit
