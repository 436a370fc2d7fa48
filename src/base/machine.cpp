#include "pkgbuild/base/machine.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <thread>

#include "pkgbuild/base/files.hpp"
#include "pkgbuild/base/interrupt.hpp"

namespace pkgbuild {
namespace {

/// The positive number at `position` in a cgroup file. "max", -1 and a missing file all mean no limit.
std::optional<std::uint64_t> limit_in(const fs::path& file, std::size_t position = 0) {
  std::error_code ignored;
  if (!fs::is_regular_file(file, ignored)) return std::nullopt;
  const Strings fields = words(read_file(file));
  const auto value = position < fields.size() ? parse_integer(fields[position]) : std::nullopt;
  if (!value || *value <= 0) return std::nullopt;
  return *value;
}

void apply_limits(Resources& resources, const fs::path& group) {
  for (const char* name : {"memory.max", "memory.limit_in_bytes"}) {
    resources.memory = std::min(resources.memory, limit_in(group / name).value_or(resources.memory));
  }
  const bool version2 = fs::exists(group / "cpu.max");
  const auto quota = limit_in(group / (version2 ? "cpu.max" : "cpu.cfs_quota_us"));
  const auto period = version2 ? limit_in(group / "cpu.max", 1) : limit_in(group / "cpu.cfs_period_us");
  if (quota && period) resources.cores = std::min<std::uint64_t>(resources.cores, (*quota + *period - 1) / *period);
}

Resources measure() {
  cpu_set_t allowed;
  const bool known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
  const Resources whole{.cores = std::max(1U, known ? CPU_COUNT(&allowed) : std::thread::hardware_concurrency()),
                        .memory = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) *
                                  static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE))};
  const fs::path membership = "/proc/self/cgroup";
  return fs::exists(membership) ? within_cgroup(whole, read_file(membership), "/sys/fs/cgroup") : whole;
}

}  // namespace

const Resources& machine_resources() {
  static const Resources resources = measure();
  return resources;
}

Resources within_cgroup(Resources resources, std::string_view membership, const fs::path& cgroup_root) {
  for (const std::string& line : lines(membership)) {
    const Strings fields = split(line, ':');
    if (fields.size() < 3) continue;
    // A limit may sit on any ancestor, and a container sees its own group at the root.
    fs::path group = cgroup_root / fields[1];
    apply_limits(resources, group);
    for (const std::string& part : words(fields[2], "/")) apply_limits(resources, group /= part);
  }
  return resources;
}

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& work, unsigned threads) {
  std::atomic<std::size_t> next = 0;
  std::exception_ptr failure;
  std::mutex guard;
  const auto worker = [&] {
    try {
      for (std::size_t index = 0; (index = next++) < count;) {
        check_interrupt();
        work(index);
      }
    } catch (...) {
      next = count;
      const std::scoped_lock lock(guard);
      if (!failure) failure = std::current_exception();
    }
  };
  {
    const std::size_t wanted = std::min<std::size_t>(count, threads == 0 ? machine_resources().cores : threads);
    std::vector<std::jthread> others;
    while (others.size() + 1 < wanted) others.emplace_back(worker);
    worker();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace pkgbuild
