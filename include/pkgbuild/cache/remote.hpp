#pragma once

#include <atomic>
#include <list>
#include <thread>

#include "pkgbuild/base/folders.hpp"
#include "pkgbuild/net/http.hpp"

/// ccache's remote storage, for compilers that run without a network.
namespace pkgbuild::cache {

struct RemoteStorage {
  /// One of these two is set. The URL has no credentials.
  fs::path folder;
  std::string url;
  net::Credentials credentials;
  bool read_only = false;
  /// Whether entries lie side by side, and not in 256 folders.
  bool flat = false;
};

/// Reads ccache's own syntax, such as "https://host/path read-only @bearer-token=X". Throws InputError for a kind of
/// storage or an attribute that we lack.
RemoteStorage parse_remote_storage(std::string_view setting);

/// Answers ccache's storage-helper protocol on a Unix socket from an HTTP server. So a script needs no network, and
/// never sees the credentials. After the server's first fault it warns, and everything is a miss.
class StorageHelper {
 public:
  StorageHelper(RemoteStorage storage, const net::Settings& settings, Reporter& reporter);
  StorageHelper(const StorageHelper&) = delete;
  StorageHelper& operator=(const StorageHelper&) = delete;
  ~StorageHelper();

  [[nodiscard]] fs::path socket() const { return folder_ / "socket"; }

 private:
  struct Connection {
    File socket;
    std::atomic<bool> ended;
    std::jthread thread;
  };

  void accept_all();
  void converse(const File& socket);
  /// The body of a successful response.
  std::optional<std::string> ask(net::Request request, std::string_view key);

  RemoteStorage storage_;
  Reporter& reporter_;
  net::Client client_;
  std::atomic<bool> has_failed_;
  /// The system's, because the path of a socket must be short.
  TemporaryFolder folder_;
  File listener_;
  std::list<Connection> connections_;
  std::jthread acceptor_;
};

}  // namespace pkgbuild::cache
