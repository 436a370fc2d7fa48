#include "pkgbuild/net/retry.hpp"

#include <algorithm>
#include <random>

#include "pkgbuild/base/clock.hpp"
#include "pkgbuild/base/interrupt.hpp"

namespace pkgbuild::net {

using std::chrono::milliseconds;

milliseconds with_jitter(milliseconds time) {
  std::random_device source;
  return milliseconds(std::uniform_int_distribution<milliseconds::rep>(time.count() / 2, time.count())(source));
}

void retrying(const Settings& settings, Reporter& reporter, const std::function<void()>& work) {
  constexpr milliseconds longest_back_off = std::chrono::minutes(1);
  milliseconds back_off = settings.back_off;
  for (int retries = 0;; ++retries) {
    try {
      work();
      return;
    } catch (TransientError& fault) {
      const milliseconds wait =
          std::max<milliseconds>(with_jitter(back_off), fault.retry_after.value_or(std::chrono::seconds(0)));
      if (fault.spent || retries >= settings.retries || wait > longest_wait) {
        fault.spent = true;
        throw;
      }
      reporter.info(fmt::format("{}; trying again in {}", fault.what(),
                                human_duration(std::chrono::duration<double>(wait).count())));
      pause_for(wait);
      back_off = std::min(back_off * 2, longest_back_off);
    }
  }
}

}  // namespace pkgbuild::net
