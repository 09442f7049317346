#include "rig/stand_in/card.h"

#include <algorithm>

#include "rig/stand_in/machine.h"

namespace pulvinar::rig {

bool Sessions::open(long most, std::atomic<long>& peak) {
  const long count = ++open_;
  if (count > most) close();
  if (count <= most) raise_to(peak, count);
  return count <= most;
}

Card::Card(int index, const CardSpec& its_spec, CardCounters& its_counters)
    : ordinal(index),
      spec(its_spec),
      counters(its_counters),
      nvdec(spec.nvdec_engines),
      nvenc(spec.nvenc_engines) {
  if (spec.fault.seconds > 0) lower_to(counters.fault_time, now() + spec.fault.seconds);
  if (spec.hang.seconds > 0) lower_to(counters.hang_time, now() + spec.hang.seconds);
}

std::string Card::name() const {
  return fmt::format("Stand-in {:g}x{}", spec.speed, spec.nvenc_engines > 0 ? " with NVENC" : "");
}

void Card::throw_if_faulty() {
  if (counters.fault_time == kNever || counters.fault_time > now()) return;
  lower_to(counters.first_error_time, now());
  throw Failure{cudaErrorIllegalAddress};
}

bool Card::is_lost_before(double time) const {
  return counters.fault_time < time || counters.hang_time < time;
}

void Card::count(std::atomic<long> CardCounters::*counter, long Trigger::*trigger, double time) {
  const long number = ++(counters.*counter);
  if (number == spec.fault.*trigger) lower_to(counters.fault_time, time);
  if (number == spec.hang.*trigger) lower_to(counters.hang_time, time);
}

void Card::add_context(const char* call) {
  if (!spec.describable) throw Failure{cudaErrorUnknown};
  if (!spec.named) violation("{} made a context on card {}, which was not named", call, ordinal);
  charge(machine().description.context_bytes);
  ++counters.contexts;
}

Context& Card::primary_context(const char* call) {
  if (has_primary_) return primary_;
  const std::scoped_lock lock(primary_mutex_);
  if (!has_primary_) add_context(call);
  has_primary_ = true;
  return primary_;
}

void Card::charge(std::size_t bytes) {
  std::size_t used = used_bytes_;
  do {
    if (bytes > spec.memory_bytes - used) {
      ++counters.refused_allocations;
      throw Failure{cudaErrorMemoryAllocation};
    }
  } while (!used_bytes_.compare_exchange_weak(used, used + bytes));
  raise_to(counters.peak_bytes, used + bytes);
}

void* Card::allocate(std::size_t bytes) {
  charge(bytes);
  return memory.allocate(bytes);
}

void Card::release(const void* block) {
  if (const auto bytes = memory.release(block)) return refund(*bytes);
  violation("{} was freed, but is no block of card {}", block, ordinal);
  throw Failure{cudaErrorInvalidValue};
}

void Card::wait_until(double time) {
  Progress progress;
  progress.ends[ordinal] = std::max(time, now());
  progress.wait(*this);
}

}  // namespace pulvinar::rig
