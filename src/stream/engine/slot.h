#pragma once

#include <compare>
#include <cstdint>
#include <string_view>
#include <vector>

#include "devices/picture_buffer.h"
#include "devices/plane_batch.h"

namespace pulvinar::stream {

struct LogicalDevice;

/// Pixels, and the device that holds them.
template <class Pixels>
struct Resident {
  Pixels pixels;
  const LogicalDevice* device = nullptr;
};

template <class T>
inline constexpr bool kIsResident = false;
template <class Pixels>
inline constexpr bool kIsResident<Resident<Pixels>> = true;

/// Names one value of a frame. One stage of a graph writes it, and later ones may read it.
struct SlotId {
  std::string_view name;  ///< A literal.
  int instance = 0;       ///< Tells apart the outputs of several stages of one kind.
  bool resident = false;  ///< Its value is a Resident, which the engine copies between devices.
  const LogicalDevice* copy_on = nullptr;  ///< Set by the engine, for such a copy.

  friend auto operator<=>(const SlotId&, const SlotId&) = default;
};

using Slots = std::vector<SlotId>;

/// A SlotId with the type of its value.
template <class T>
struct Slot : SlotId {
  constexpr explicit Slot(std::string_view slot_name, int slot_instance = 0)
      : SlotId{slot_name, slot_instance, kIsResident<T>} {}
};

using PictureSlot = Slot<Resident<devices::PictureBuffer>>;

/// The same number of planes for each frame. `T` is float or std::uint8_t.
template <class T>
using PlaneSlot = Slot<Resident<devices::PlaneBatch<T>>>;

/// The picture as the source gave it.
inline constexpr PictureSlot kPicture{"picture"};

}  // namespace pulvinar::stream
