#include "media/decoder_cache.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "devices/cpu/cpu_device.h"
#include "media/read/decoder_session.h"

namespace pulvinar::media {

DecoderCache::DecoderCache(double short_pixels)
    : short_pixels_(short_pixels), host_(devices::make_cpu_device()) {}

DecoderCache::~DecoderCache() = default;

DecoderCache::Offer DecoderCache::take(const devices::Device& gpu, const std::string& parameters,
                                       double pixels) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find_if(
      idle_, [&](const Idle& each) { return each.gpu == &gpu && each.parameters == parameters; });
  Offer offer;
  if (found != idle_.end()) {
    offer.session = std::move(found->session);
    idle_.erase(found);
    return offer;
  }
  std::shared_ptr<void> starting = permits_[&gpu].lock();
  if (pixels <= short_pixels_ && (!recurs(parameters) || starting)) return offer;
  permits_[&gpu] = offer.permit = starting ? std::move(starting) : std::make_shared<bool>();
  return offer;
}

bool DecoderCache::recurs(const std::string& parameters) {
  constexpr std::size_t kRemembered = 32;
  constexpr int kOften = 4;
  missed_.push_front(parameters);
  if (missed_.size() > kRemembered) missed_.pop_back();
  return std::ranges::count(missed_, parameters) >= kOften;
}

void DecoderCache::keep(std::unique_ptr<DecoderSession> session, std::string parameters,
                        std::size_t bytes) {
  constexpr std::size_t kSharesOfMemory = 16;
  const devices::Device* gpu = &session->queue->device();
  std::list<Idle> closed;  // After the lock, since that takes long.
  const std::scoped_lock lock(mutex_);
  idle_.push_front({gpu, std::move(parameters), bytes, std::move(session)});
  std::size_t held = 0;
  for (auto next = idle_.begin(); next != idle_.end();) {
    const auto each = next++;
    if (each->gpu == gpu && (held += each->bytes) > gpu->memory_bytes() / kSharesOfMemory) {
      closed.splice(closed.end(), idle_, each);
    }
  }
}

std::shared_ptr<devices::Device> DecoderCache::host() {
  constexpr std::size_t kMostBytes = std::size_t{2} << 30;  // Images of many sizes share no blocks.
  if (host_->memory().reserved_bytes() > kMostBytes) host_->memory().trim();
  return host_;
}

void DecoderCache::clear() {
  std::list<Idle> closed;
  const std::scoped_lock lock(mutex_);
  closed.swap(idle_);
}

}  // namespace pulvinar::media
