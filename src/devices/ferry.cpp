#include "devices/ferry.h"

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

template <class Load>
Load Ferry::carry_load(const Load& load, Device& from, Device& to) {
  const auto hop = [&](const Load& source, Device& mover, BufferPool& landing) {
    std::unique_ptr<Queue>& queue = queues_[&mover];
    if (!queue) queue = mover.make_queue();
    Load copy = copy_into(landing, *queue, source);
    queue->finish();
    return copy;
  };
  if (&from == &to) return load;
  if (to.shares_host_memory())
    return from.shares_host_memory() ? load : hop(load, from, from.staging());
  const bool staged = !from.shares_host_memory() && find_route(from, to) == Route::staged;
  return hop(staged ? hop(load, from, from.staging()) : load, to, to.memory());
}

PictureBuffer Ferry::carry(const PictureBuffer& picture, Device& from, Device& to) {
  return carry_load(picture, from, to);
}

PlaneBatch<std::uint8_t> Ferry::carry(const PlaneBatch<std::uint8_t>& planes, Device& from,
                                      Device& to) {
  return carry_load(planes, from, to);
}

}  // namespace pulvinar::devices
