#include "devices/blocking_copier.h"

#include "devices/transfer.h"

namespace pulvinar::devices {
namespace {

PictureBuffer copy_into(BufferPool& pool, Queue& queue, const PictureBuffer& picture) {
  PictureBuffer copy = allocate_picture(pool, picture.picture.format);
  copy_picture(queue, copy.picture, picture.picture);
  return copy;
}

PlaneBatch<std::uint8_t> copy_into(BufferPool& pool, Queue& queue,
                                   const PlaneBatch<std::uint8_t>& planes) {
  PlaneBatch<std::uint8_t> copy(pool, planes.size(), planes.count());
  queue.copy(copy.data(), planes.data(), planes.bytes());
  return copy;
}

}  // namespace

template <class Pixels>
Pixels BlockingCopier::copy_pixels(const Pixels& pixels, Device& from, Device& to) {
  const auto hop = [&](const Pixels& source, Device& mover, BufferPool& landing) {
    std::unique_ptr<Queue>& queue = queues_[&mover];
    if (!queue) queue = mover.make_queue();
    Pixels copied = copy_into(landing, *queue, source);
    queue->finish();
    return copied;
  };
  if (&from == &to) return pixels;
  if (to.shares_host_memory())
    return from.shares_host_memory() ? pixels : hop(pixels, from, from.staging());
  const bool staged = !from.shares_host_memory() && find_route(from, to) == Route::staged;
  return hop(staged ? hop(pixels, from, from.staging()) : pixels, to, to.memory());
}

PictureBuffer BlockingCopier::copy(const PictureBuffer& picture, Device& from, Device& to) {
  return copy_pixels(picture, from, to);
}

PlaneBatch<std::uint8_t> BlockingCopier::copy(const PlaneBatch<std::uint8_t>& planes, Device& from,
                                              Device& to) {
  return copy_pixels(planes, from, to);
}

}  // namespace pulvinar::devices
