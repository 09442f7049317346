#include "rig/stand_in/kernel.h"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <vector>

namespace pulvinar::rig {
namespace {

std::string bare_name(const char* mangled_name) {
  const std::unique_ptr<char, void (*)(void*)> demangled(
      abi::__cxa_demangle(mangled_name, nullptr, nullptr, nullptr), std::free);
  std::string_view name = demangled ? demangled.get() : mangled_name;
  constexpr std::string_view kAnonymous = "(anonymous namespace)";
  std::size_t end = name.find_first_of("<(");
  while (end != std::string_view::npos && name.substr(end).starts_with(kAnonymous)) {
    end = name.find_first_of("<(", end + 1);
  }
  name = name.substr(0, end);
  return std::string(name.substr(name.find_last_of(": ") + 1));
}

std::size_t volume(dim3 size) {
  return std::size_t{size.x} * size.y * size.z;
}

/// CUDA C++ Programming Guide, "Technical Specifications per Compute Capability". More than 48 KB
/// of shared memory needs cudaFuncSetAttribute, which Pulvinar does not call.
bool fits_compute_75(const KernelLayout& layout, const LaunchConfiguration& launch) {
  const std::size_t threads = volume(launch.block);
  return threads > 0 && threads <= layout.most_threads && launch.block.z <= 64 &&
         volume(launch.grid) > 0 && launch.grid.x < 1U << 31U && launch.grid.y <= 65535 &&
         launch.grid.z <= 65535 && threads * layout.registers <= 65536 &&
         layout.static_shared_bytes + launch.shared_bytes <= 48 << 10;
}

/// A Picture's format ends in a bool, whose padding may hold the rest of an old pointer. That word
/// lies midway between the format's size and the luma's, which are equal.
bool ends_a_picture_format(const std::vector<const void*>& words, std::size_t at) {
  return at >= 2 && at + 2 < words.size() && words[at - 2] == words[at + 2] &&
         words[at - 2] != nullptr && machine().owner_of(words[at - 2]) == nullptr;
}

/// The types of the parameters are unknown, so each aligned word is taken for a pointer.
void check_pointers(const Card& card, const Kernel& kernel, void** arguments) {
  for (std::size_t index = 0; index < kernel.layout.parameter_bytes.size(); ++index) {
    std::vector<const void*> words(kernel.layout.parameter_bytes[index] / sizeof(void*));
    std::copy_n(static_cast<const char*>(arguments[index]), words.size() * sizeof(void*),
                reinterpret_cast<char*>(words.data()));
    for (std::size_t at = 0; at < words.size(); ++at) {
      const Card* owner = words[at] != nullptr ? machine().owner_of(words[at]) : nullptr;
      if (owner != nullptr && owner != &card && owner->memory.is_allocated(words[at], 1) &&
          !ends_a_picture_format(words, at)) {
        violation("{} on card {} was given memory of card {}, at byte {} of argument {}",
                  kernel.name, card.ordinal, owner->ordinal, at * sizeof(void*), index);
      }
    }
  }
}

}  // namespace

Kernel::Kernel(const void* fat_binary, const char* mangled_name)
    : name(bare_name(mangled_name)), layout(read_kernel_layout(fat_binary, mangled_name)) {}

void launch(const Call& call, const Kernel& kernel, const LaunchConfiguration& configuration,
            void** arguments) {
  const auto& [grid, block, shared_bytes, handle] = configuration;
  Stream& stream = call.stream(handle);
  if (!stream.card().spec.has_kernel_image) throw Failure{cudaErrorNoKernelImageForDevice};
  if (!fits_compute_75(kernel.layout, configuration)) {
    violation("{} cannot run as {}x{}x{} blocks of {}x{}x{} with {} more bytes of shared memory",
              kernel.name, grid.x, grid.y, grid.z, block.x, block.y, block.z, shared_bytes);
    throw Failure{cudaErrorInvalidConfiguration};
  }
  check_pointers(stream.card(), kernel, arguments);
  enqueue_kernel(stream, kernel.name, volume(grid), volume(grid) * volume(block));
}

void enqueue_kernel(Stream& stream, std::string_view name, double blocks, double threads) {
  const Costs& costs = machine().description.costs;
  const auto listed = costs.kernels.find(name);
  const KernelCost& cost = listed != costs.kernels.end() ? listed->second : costs.other_kernels;
  Card& card = stream.card();
  const double seconds = cost.fixed + cost.per_block * blocks + cost.per_thread * threads;
  const double start = stream.enqueue(card.compute, seconds / card.speed(), cost.latency);
  card.count(&CardCounters::launches, &Trigger::launch, start);
}

}  // namespace pulvinar::rig
