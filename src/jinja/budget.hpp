#pragma once

#include <cstddef>
#include <string_view>

namespace pkgbuild::jinja {

/// What work costs, in the unit of reading or writing one byte.
inline constexpr std::size_t step_cost = 256;
inline constexpr std::size_t item_cost = 64;
inline constexpr std::size_t comparison_cost = 8;

/// While one exists, this thread's work on values counts against `max_steps`. Values do the counting themselves, since
/// a single filter or comparison can do any amount. An inner budget draws on the outer one.
class Budget {
 public:
  Budget();
  Budget(const Budget&) = delete;
  Budget& operator=(const Budget&) = delete;
  ~Budget();

  static bool is_spent();
};

/// Throws InputError once the budget is spent.
void spend(std::size_t cost);
/// At worst, a search compares the pattern at each place of the text.
void spend_on_search(std::string_view text, std::string_view pattern);

}  // namespace pkgbuild::jinja
