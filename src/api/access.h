#pragma once

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "options/settings.h"
#include "pulvinar/options.h"
#include "stream/jobs/job.h"

struct pulvinar::Options::State {
  options::Settings settings;
  std::vector<stream::CustomOperator> operators;
  std::optional<stream::RgbSlot> pixels;
};

namespace pulvinar::api {

/// Makes the public value types, and looks inside them.
struct Access {
  template <class Public>
  using State = typename Public::State;

  template <class Public>
  static Public make(State<Public> state) {
    return Public(std::make_shared<const State<Public>>(std::move(state)));
  }

  template <class Public>
  static const State<Public>& state_of(const Public& value) {
    return *value.state_;
  }
};

}  // namespace pulvinar::api
