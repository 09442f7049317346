#include "cli/interruption.h"

#include <semaphore.h>

#include <atomic>
#include <csignal>
#include <cstdint>
#include <ctime>
#include <utility>

#include "core/log.h"

namespace pulvinar::cli {
namespace {

// A handler may do little more than post a semaphore. Blocking the signals for sigwait would not
// do, since libraries start threads of their own before main.
sem_t wake_up;
std::atomic<std::int64_t> first_signal_ms = 0;
std::atomic<bool> is_reload_requested = false;

std::int64_t now_ms() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
}

void on_signal(int number) {
  // timeout and sudo deliver one signal twice: to the program, and to its process group.
  constexpr std::int64_t kEchoMs = 250;
  const std::int64_t now = now_ms();
  std::int64_t first = 0;
  if (first_signal_ms.compare_exchange_strong(first, now)) {
    sem_post(&wake_up);
  } else if (now - first > kEchoMs && number != SIGHUP) {
    std::signal(number, SIG_DFL);
    std::raise(number);
  }
}

}  // namespace

Interruption::Interruption(std::stop_source stop) {
  sem_init(&wake_up, 0, 0);
  waiter_ = std::jthread([stop = std::move(stop)](const std::stop_token& leaving) mutable {
    while (sem_wait(&wake_up) != 0) continue;
    if (leaving.stop_requested()) return;
    stop.request_stop();
    log::info("finishing the outputs; interrupt again to abandon them");
  });
  std::signal(SIGINT, on_signal);
  std::signal(SIGTERM, on_signal);
  if (std::signal(SIGHUP, on_signal) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);  // Under nohup.
}

// The handlers stay, so that a late signal cannot cut the summary short.
Interruption::~Interruption() {
  waiter_.request_stop();
  sem_post(&wake_up);
}

void reload_on_hangup() {
  std::signal(SIGHUP, [](int /*number*/) { is_reload_requested = true; });
}

bool take_reload_request() {
  return is_reload_requested.exchange(false);
}

}  // namespace pulvinar::cli
