#pragma once

#include <cstddef>

#include "core/image_view.h"
#include "devices/buffer_pool.h"

namespace pulvinar::devices {

/// Planes in pooled memory. Copies share the pixels.
template <class T>
class PlaneBatch {
 public:
  PlaneBatch() = default;
  PlaneBatch(BufferPool& pool, Size size, int count)
      : buffer_(pool.acquire(sizeof(T) * size.area() * count)),
        planes_{reinterpret_cast<T*>(buffer_.get()), size, count} {}

  [[nodiscard]] Planes<T> view() const { return planes_; }
  ImageView<T> operator[](int index) const { return planes_[index]; }

  [[nodiscard]] T* data() const { return planes_.data; }
  [[nodiscard]] Size size() const { return planes_.size; }
  [[nodiscard]] int count() const { return planes_.count; }
  [[nodiscard]] std::size_t bytes() const { return planes_.bytes(); }

  /// Some of the planes. They keep all of the memory.
  [[nodiscard]] PlaneBatch slice(int first, int length) const {
    PlaneBatch part = *this;
    part.planes_ = planes_.slice(first, length);
    return part;
  }

  /// Whether these are the planes just after `earlier`, in the same buffer.
  [[nodiscard]] bool follows(const PlaneBatch& earlier) const {
    return buffer_ == earlier.buffer_ && data() == earlier[earlier.count()].data;
  }

  /// Keeps the memory.
  [[nodiscard]] const Buffer& buffer() const { return buffer_; }

 private:
  Buffer buffer_;
  Planes<T> planes_;
};

}  // namespace pulvinar::devices
