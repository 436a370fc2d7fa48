#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <bit>
#include <cstring>

#include "pkgbuild/base/escape.hpp"
#include "pkgbuild/cache/remote.hpp"
#include "remote_request.hpp"

namespace pkgbuild::cache {
namespace {

using namespace std::string_view_literals;

// Version 1 of the protocol, with the one capability of get, put and remove.
constexpr auto greeting = "\1\1\0"sv;
enum class Operation : char { get, put, remove };
constexpr auto done = "\0"sv;
constexpr auto not_done = "\1"sv;

struct HungUp : std::exception {};

std::string take(const File& socket, std::size_t size) {
  std::string bytes(size, '\0');
  for (std::size_t at = 0; at < size;) {
    const ssize_t count = TEMP_FAILURE_RETRY(recv(socket.descriptor(), &bytes[at], size - at, 0));
    if (count <= 0) throw HungUp();
    at += count;
  }
  return bytes;
}

std::string take_value(const File& socket) {
  std::uint64_t size = 0;
  std::memcpy(&size, take(socket, sizeof size).data(), sizeof size);
  if (size > net::max_response_size) throw HungUp();
  return take(socket, size);
}

std::string size_of(const std::string& value) {
  const auto bytes = std::bit_cast<std::array<char, sizeof(std::uint64_t)>>(std::uint64_t{value.size()});
  return {bytes.begin(), bytes.end()};
}

}  // namespace

StorageHelper::StorageHelper(RemoteStorage storage, const net::Settings& settings, Reporter& reporter)
    : storage_(std::move(storage)),
      reporter_(reporter),
      client_(impatient(settings), reporter),
      listener_(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), "a socket") {
  sockaddr_un address{.sun_family = AF_UNIX};
  const std::string path = socket();
  if (path.size() >= sizeof address.sun_path) {
    throw InputError(fmt::format("{} is too long a path for a socket", path), "shorten TMPDIR");
  }
  path.copy(address.sun_path, path.size());
  if (bind(listener_.descriptor(), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0 ||
      listen(listener_.descriptor(), SOMAXCONN) != 0) {
    throw_errno("listen on", path);
  }
  acceptor_ = std::jthread([this] { accept_all(); });
}

StorageHelper::~StorageHelper() {
  shutdown(listener_.descriptor(), SHUT_RDWR);
  acceptor_ = {};
  for (const Connection& connection : connections_) shutdown(connection.socket.descriptor(), SHUT_RDWR);
}

void StorageHelper::accept_all() {
  for (int accepted = 0;
       (accepted = TEMP_FAILURE_RETRY(accept4(listener_.descriptor(), nullptr, nullptr, SOCK_CLOEXEC))) >= 0;) {
    connections_.remove_if([](const Connection& connection) { return connection.ended.load(); });
    Connection& connection = connections_.emplace_back();
    connection.socket = File(accepted, "a socket");
    connection.thread = std::jthread([this, &connection] {
      try {
        converse(connection.socket);
      } catch (const std::exception&) {
        // Whatever ended the conversation, the launcher then goes on without us.
        shutdown(connection.socket.descriptor(), SHUT_RDWR);
      }
      connection.ended = true;
    });
  }
}

void StorageHelper::converse(const File& socket) {
  socket.write(greeting);
  while (true) {
    const auto operation = static_cast<Operation>(take(socket, 1).front());
    const std::string key = take(socket, static_cast<unsigned char>(take(socket, 1).front()));
    if (operation == Operation::get) {
      const auto value = ask({}, key);
      socket.write(value ? std::string(done) + size_of(*value) + *value : std::string(not_done));
      continue;
    }
    net::Request change{.method = "DELETE"};
    if (operation == Operation::put) {
      std::ignore = take(socket, 1);
      change.method = "PUT";
      change.body = take_value(socket);
    } else if (operation != Operation::remove) {
      throw HungUp();
    }
    socket.write(!storage_.read_only && ask(change, key) ? done : not_done);
  }
}

std::optional<std::string> StorageHelper::ask(net::Request request, std::string_view key) {
  if (has_failed_ || key.size() < 2) return std::nullopt;
  std::string name = to_hex(key);
  try {
    return ask_storage(client_, storage_, storage_.flat ? name : name.insert(2, "/"), std::move(request));
  } catch (const Error& error) {
    if (!has_failed_.exchange(true)) {
      reporter_.warning({}, fmt::format("going on without the compilers' remote storage: {}", error.what()));
    }
  }
  return std::nullopt;
}

}  // namespace pkgbuild::cache
