#pragma once

#include <mamba/core/thread_utils.hpp>
#include <mamba/download/downloader.hpp>
#include <thread>

#include "pkgbuild/base/interrupt.hpp"
#include "pkgbuild/net/retry.hpp"

namespace pkgbuild::env {

/// Lets our interrupt stop libmamba's transfers, which watch a flag of their own.
class InterruptRelay {
 public:
  InterruptRelay()
      : thread_([](const std::stop_token& stop) {
          for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(5))) {
            if (interrupt_signal() != 0) mamba::set_sig_interrupted();
          }
        }) {}

 private:
  std::jthread thread_;
};

/// Keeps why requests failed. libmamba itself takes any failure to get a platform's index for an empty platform, and
/// would then solve from the other channels.
class FaultMonitor final : public mamba::download::Monitor {
 public:
  /// By the name of the request, which is its subdir's. None is "there is no such file", which S3 says with 403.
  std::map<std::string, mamba::download::Error> faults;

 private:
  void observe_impl(mamba::download::MultiRequest& requests, mamba::download::Options& /*options*/) override {
    for (mamba::download::Request& request : requests) {
      request.on_failure = [this, name = request.name,
                            theirs = request.on_failure](const mamba::download::Error& error) {
        const int status = error.transfer ? error.transfer->http_status : 0;
        if (status != 403 && status != 404 && !error.message.contains("file://")) faults[name] = error;
        if (theirs) (*theirs)(error);
      };
    }
  }
  void on_done_impl() override {}
  void on_unexpected_termination_impl() override {}
};

/// Trying again cures neither a certificate nor a refusal.
[[noreturn]] inline void throw_transfer_fault(const std::string& message, const mamba::download::Error& error) {
  const int status = error.transfer ? error.transfer->http_status : 0;
  if (lower(error.message).contains("certificate")) {
    throw Failure(message, "if the server has a private CA, name its file in SSL_CERT_FILE or .condarc's ssl_verify");
  }
  if (status >= 400 && status < 500 && status != 408 && status != 429)
    throw Failure(message, "check the channel's name and credentials");
  throw net::TransientError(message, "check the network, and the proxy settings in .condarc");
}

}  // namespace pkgbuild::env
