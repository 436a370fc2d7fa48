#include "workers.hpp"

#include <algorithm>
#include <mutex>

#include "events.hpp"
#include "pkgbuild/base/interrupt.hpp"

namespace pkgbuild::tasks {

Workers::~Workers() {
  for (Worker& worker : workers_) {
    if (worker.task && !worker.timed_out) worker.process.interrupt();
    worker.process.socket().close();
  }
}

void Workers::serve(LineSocket& socket) {
  for (Worker& other : workers_) other.process.socket().close();
  std::mutex guard;
  const auto send = [&](const Json& message) {
    const std::scoped_lock lock(guard);
    socket.send(message.dump());
  };
  EventWriter reporter(send);
  try {
    const Handler handler = make_handler_(reporter);
    while (const auto messages = socket.receive()) {
      for (const std::string& message : *messages)
        send(Json().set("answer", handler(Json::parse(message, "a message to a worker"))));
    }
  } catch (const std::runtime_error& error) {
    reporter.error(describe(error));
    throw;
  }
}

void Workers::send(std::size_t task, const Json& message, Clock::time_point deadline) {
  const auto idle = std::ranges::find_if(workers_, [](const Worker& worker) { return !worker.task; });
  Worker& worker = idle != workers_.end() ? *idle : workers_.emplace_back(std::bind_front(&Workers::serve, this));
  worker.task = task;
  worker.deadline = deadline;
  worker.process.socket().send(message.dump());
}

std::optional<Workers::Reply> Workers::receive(std::list<Worker>::iterator worker) {
  const auto messages = worker->process.socket().receive();
  std::optional<Reply> reply;
  if (!messages) reply = {.task = *worker->task, .status = worker->process.wait(), .timed_out = worker->timed_out};
  for (const std::string& text : messages.value_or(Strings())) {
    Json message = Json::parse(text, "a worker's message");
    if (message.contains("answer")) {
      reply = {.task = *worker->task, .answer = std::move(message.member("answer"))};
    } else {
      on_event_(*worker->task, std::move(message));
    }
  }
  if (reply) worker->task.reset();
  // A worker that has been interrupted would fail its next task.
  if (reply && (!messages || worker->timed_out)) workers_.erase(worker);
  return reply;
}

Workers::Reply Workers::wait() {
  constexpr std::chrono::seconds time_to_clean_up{15};
  while (true) {
    check_interrupt();
    std::vector<std::list<Worker>::iterator> busy;
    std::vector<const LineSocket*> sockets;
    for (auto worker = workers_.begin(); worker != workers_.end(); ++worker) {
      if (!worker->task) continue;
      busy.push_back(worker);
      sockets.push_back(&worker->process.socket());
      if (Clock::now() < worker->deadline) continue;
      std::exchange(worker->timed_out, true) ? worker->process.kill() : worker->process.interrupt();
      worker->deadline += time_to_clean_up;
    }
    const auto ready = first_readable(sockets, std::chrono::milliseconds(50));
    if (!ready) continue;
    // To the back of the line, so that a talkative worker cannot keep the others waiting.
    workers_.splice(workers_.end(), workers_, busy[*ready]);
    if (auto reply = receive(busy[*ready])) return std::move(*reply);
  }
}

}  // namespace pkgbuild::tasks
