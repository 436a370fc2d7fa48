#include "pkgbuild/archive/compress.hpp"

#include <zstd.h>

#include <algorithm>
#include <bit>
#include <memory>

#include "pkgbuild/base/installation.hpp"
#include "pkgbuild/base/machine.hpp"
#include "pkgbuild/base/process.hpp"

namespace pkgbuild::archive {
namespace {

/// 128 MiB, the largest window that zstd's readers accept by default. GPU libraries repeat each kernel for every
/// architecture, far apart, so a wide window gains them more than a high level does.
constexpr int max_window_log = 27;
constexpr int min_window_log = 17;
constexpr int small_window_log = 20;

/// Each thread holds a job's input and output, and its tables. With these two, memory stays bounded on any machine.
constexpr int job_size = 8 << 20;
constexpr unsigned max_zstd_threads = 10;

unsigned thread_count(const Compression& compression) {
  return compression.threads != 0 ? compression.threads : machine_resources().cores;
}

std::size_t checked(std::size_t result) {
  if (ZSTD_isError(result) != 0) throw Failure(fmt::format("cannot compress: {}", ZSTD_getErrorName(result)));
  return result;
}

}  // namespace

void compress_bzip2(const Producer& input, const Compression& compression, const Sink& output) {
  // An empty environment, because lbzip2 takes further options from LBZIP2, BZIP2 and BZIP.
  output_of({.arguments = {helper_program("lbzip2"), "-c", fmt::format("-{}", compression.level), "-n",
                           std::to_string(thread_count(compression))},
             .environment = Environment{},
             .input = input,
             .on_output = output},
            "compress with lbzip2");
}

void compress_zstd(const Producer& input, std::uint64_t size_bound, const Compression& compression,
                   const Sink& output) {
  const std::unique_ptr<ZSTD_CCtx, std::size_t (*)(ZSTD_CCtx*)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  const auto set = [&](ZSTD_cParameter name, int value) {
    checked(ZSTD_CCtx_setParameter(context.get(), name, value));
  };
  set(ZSTD_c_compressionLevel, compression.level);
  set(ZSTD_c_checksumFlag, 1);
  const int window_log = std::clamp(std::bit_width(size_bound), min_window_log, max_window_log);
  set(ZSTD_c_windowLog, window_log);
  // Clearing a level's full tables would take far longer than compressing a small input.
  if (window_log <= small_window_log) {
    set(ZSTD_c_hashLog, window_log);
    set(ZSTD_c_chainLog, window_log);
  }
  set(ZSTD_c_enableLongDistanceMatching, 1);
  // Never 0 workers: that is another algorithm, with other bytes.
  const bool is_one_job = window_log <= small_window_log;
  set(ZSTD_c_nbWorkers, is_one_job ? 1 : static_cast<int>(std::min(thread_count(compression), max_zstd_threads)));
  // The top levels are for those who want the smallest file, whatever it costs.
  if (compression.level < 16) set(ZSTD_c_jobSize, job_size);

  std::string buffer(ZSTD_CStreamOutSize(), '\0');
  const auto step = [&](ZSTD_inBuffer& in, ZSTD_EndDirective directive) {
    ZSTD_outBuffer out{buffer.data(), buffer.size(), 0};
    const std::size_t pending = checked(ZSTD_compressStream2(context.get(), &out, &in, directive));
    if (out.pos != 0) output({buffer.data(), out.pos});
    return pending;
  };
  input([&](std::string_view bytes) {
    ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
    while (in.pos < in.size) step(in, ZSTD_e_continue);
  });
  ZSTD_inBuffer nothing{nullptr, 0, 0};
  while (step(nothing, ZSTD_e_end) != 0) {
  }
}

}  // namespace pkgbuild::archive
