#include "workers.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <mutex>

#include "events.hpp"
#include "pkgbuild/base/interrupt.hpp"
#include "pkgbuild/cache/store.hpp"

namespace pkgbuild::build {
namespace {

/// How many build scripts, each with all its compilers running, fit into memory.
unsigned scripts_that_fit(const plan::Plan& plan, const Options& options) {
  const bool for_gpu = std::ranges::any_of(plan, [](const plan::Node& node) { return uses_gpu(node.job.target); });
  const Resources& machine = machine_resources();
  const unsigned each = options.jobs != 0 ? options.jobs : compile_jobs(machine, for_gpu);
  return std::max(1U, compile_jobs({.cores = options.parallel * each, .memory = machine.memory}, for_gpu) / each);
}

/// False once the other side has gone.
bool send_all(const File& socket, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = TEMP_FAILURE_RETRY(send(socket.descriptor(), bytes.data(), bytes.size(), MSG_NOSIGNAL));
    if (sent < 0) return false;
    bytes.remove_prefix(sent);
  }
  return true;
}

}  // namespace

Workers::Workers(const plan::Plan& plan, const Options& options, Reporter& reporter, Work work)
    : plan_(plan),
      options_(options),
      reporter_(reporter),
      work_(std::move(work)),
      slots_(cache::scratch_folder(options.cache)) {}

Workers::~Workers() {
  for (Worker& worker : workers_) {
    if (worker.job) kill(worker.pid, SIGTERM);
    worker.socket.close();
  }
  for (const Worker& worker : workers_) wait_for_child(worker.pid);
}

void Workers::serve(const File& socket) const {
  std::mutex guard;
  const auto send = [&](const Json& message) {
    const std::scoped_lock lock(guard);
    send_all(socket, message.dump() + "\n");
  };
  EventWriter reporter(send);
  Services services(options_, reporter, {.folder = slots_.path(), .count = scripts_that_fit(plan_, options_)});
  for (std::size_t job = 0; TEMP_FAILURE_RETRY(recv(socket.descriptor(), &job, sizeof job, MSG_WAITALL)) > 0;) {
    send(Json::Object{{"result", to_json(work_(services, job))}});
  }
}

Workers::Worker& Workers::add_worker() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) throw_errno("create", "a socket");
  File ours(ends[0], "a socket");
  const File theirs(ends[1], "a socket");
  const pid_t pid = fork();
  if (pid < 0) throw_errno("start", "a process");
  if (pid > 0) return workers_.emplace_back(Worker{.pid = pid, .socket = std::move(ours)});

  // A signal to the whole group would otherwise come twice, and the second ends a process without its cleaning up.
  setsid();
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  ours.close();
  for (Worker& other : workers_) other.socket.close();
  try {
    serve(theirs);
  } catch (const std::exception& error) {
    EventWriter([&](const Json& event) { send_all(theirs, event.dump() + "\n"); }).error(describe(error));
    _exit(1);
  }
  // Without destructors: the stack and its temporary folders are the parent's.
  _exit(0);
}

void Workers::start(std::size_t job) {
  const auto idle = std::ranges::find_if(workers_, [](const Worker& worker) { return !worker.job; });
  Worker& worker = idle == workers_.end() ? add_worker() : *idle;
  worker.job = job;
  send_all(worker.socket, {reinterpret_cast<const char*>(&job), sizeof job});
}

void Workers::pass_on(Worker& worker, Json event) {
  const std::string kind = event["kind"].string();
  const std::string text = event["text"].string();
  if (kind == "detail" || kind == "progress") {
    if (!text.empty()) event.set("text", fmt::format("[{}] {}", title_of(plan_[worker.job.value()].job), text));
  } else if (kind == "info" && text.starts_with(' ')) {
    worker.held.push_back(std::move(event));
    return;
  } else if (kind != "warning") {
    for (const Json& earlier : std::exchange(worker.held, {})) replay(earlier, reporter_);
  }
  replay(event, reporter_);
}

std::optional<Result> Workers::receive(Worker& worker) {
  std::array<char, 65536> buffer;
  const ssize_t count = TEMP_FAILURE_RETRY(recv(worker.socket.descriptor(), buffer.data(), buffer.size(), 0));
  if (count <= 0) {
    worker.socket.close();
    Result lost{.title = title_of(plan_[worker.job.value()].job),
                .error = fmt::format("the process that built it ended with status {}", wait_for_child(worker.pid))};
    reporter_.error(fmt::format("{}: {}", lost.title, lost.error));
    return lost;
  }
  worker.unread.append(buffer.data(), count);
  for (std::size_t end = 0; (end = worker.unread.find('\n')) != std::string::npos;) {
    Json message = Json::parse(std::string_view(worker.unread).substr(0, end), "a worker's message");
    worker.unread.erase(0, end + 1);
    if (message.contains("result")) return result_from_json(message["result"]);
    pass_on(worker, std::move(message));
  }
  return std::nullopt;
}

std::pair<std::size_t, Result> Workers::wait() {
  while (true) {
    check_interrupt();
    std::vector<pollfd> watched;
    for (const Worker& worker : workers_) watched.push_back({worker.job ? worker.socket.descriptor() : -1, POLLIN, 0});
    if (poll(watched.data(), watched.size(), 50) <= 0) continue;
    auto state = watched.begin();
    for (Worker& worker : workers_) {
      auto result = (state++)->revents == 0 ? std::nullopt : receive(worker);
      if (!result) continue;
      const std::size_t job = std::exchange(worker.job, std::nullopt).value();
      workers_.remove_if([](const Worker& each) { return each.socket.descriptor() < 0; });
      return {job, std::move(*result)};
    }
  }
}

}  // namespace pkgbuild::build
