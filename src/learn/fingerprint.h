#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "models/recognition/random.h"

namespace pulvinar::learn {

/// A deterministic, non-cryptographic hash of a sequence of values.
class Fingerprint {
 public:
  Fingerprint& add(std::uint64_t number) {
    value_ = models::Random(number, value_).bits();
    return *this;
  }

  Fingerprint& add(std::string_view bytes) {
    add(bytes.size());
    for (std::size_t at = 0; at < bytes.size(); at += sizeof(std::uint64_t)) {
      std::uint64_t word = 0;
      std::memcpy(&word, &bytes[at], std::min(sizeof word, bytes.size() - at));
      add(word);
    }
    return *this;
  }

  [[nodiscard]] std::uint64_t value() const { return value_; }

 private:
  std::uint64_t value_ = 0;
};

}  // namespace pulvinar::learn
