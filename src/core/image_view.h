#pragma once

#include <cstddef>

#include "core/geometry.h"

namespace pulvinar {

/// A non-owning view of one plane, in host or device memory.
template <class T>
struct ImageView {
  T* data = nullptr;
  Size size;
  std::ptrdiff_t stride = 0;  ///< Elements from one row to the next.

  [[nodiscard]] constexpr T* row(int y) const { return data + y * stride; }
  constexpr T& operator()(int x, int y) const { return row(y)[x]; }

  // NOLINTNEXTLINE(google-explicit-constructor): as a pointer converts to a pointer to const.
  constexpr operator ImageView<const T>() const { return {data, size, stride}; }
};

/// Planes of one size, packed one after the other without padding.
template <class T>
struct Planes {
  T* data = nullptr;
  Size size;
  int count = 0;

  constexpr ImageView<T> operator[](int index) const {
    return {data + index * size.area(), size, size.width};
  }

  [[nodiscard]] constexpr Planes slice(int first, int length) const {
    return {data + first * size.area(), size, length};
  }

  [[nodiscard]] constexpr std::size_t bytes() const { return sizeof(T) * size.area() * count; }

  // NOLINTNEXTLINE(google-explicit-constructor): as a pointer converts to a pointer to const.
  constexpr operator Planes<const T>() const { return {data, size, count}; }
};

}  // namespace pulvinar
