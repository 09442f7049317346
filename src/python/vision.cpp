#include "vision.h"

#include <pybind11/stl.h>

#include <bit>
#include <optional>

#include "calls.h"
#include "pulvinar/vision.h"

namespace pulvinar::python {
namespace {

using Parameters = Vision::Parameters;

template <class T>
pybind11::bytearray bytes_of(const T* values, std::size_t count) {
  return {reinterpret_cast<const char*>(values), sizeof(T) * count};
}

template <class T>
pybind11::object exported(const std::vector<T>& findings) {
  return bytes_of(findings.data(), findings.size());
}

pybind11::object exported(const Image& image) {
  const int channels = image.format == PixelFormat::rgb ? 3 : 1;
  return pybind11::make_tuple(bytes_of(image.pixels.get(), channels * image.size.area()),
                              image.size.height, image.size.width);
}

pybind11::object exported(const Map& map) {
  return pybind11::make_tuple(bytes_of(map.values.get(), map.size.area()), map.size.height,
                              map.size.width);
}

pybind11::object exported(const Registration& found) {
  return pybind11::make_tuple(found.homography, found.matches, found.inliers, found.error,
                              found.refined);
}

/// The method, with the GIL released and its result exported.
template <class Found, class... Arguments>
auto released(Found (Vision::*method)(Arguments...)) {
  return [method](Vision& vision, Arguments... arguments) {
    Found found;
    without_gil([&] { found = (vision.*method)(arguments...); });
    return exported(found);
  };
}

}  // namespace

void bind_vision(pybind11::module_& module) {
  pybind11::class_<Vision, Owner<Vision>>(module, "Vision")
      .def(pybind11::init([](const Options& options) {
        Owner<Vision> made;
        without_gil([&] { made.reset(new Vision(options)); });
        return made;
      }))
      .def("filter",
           [](Vision& vision, const Frame& frame, const std::array<std::uintptr_t, 3>& planes,
              const std::array<std::ptrdiff_t, 3>& strides, const std::string& chain,
              const Result* saliency) {
             const Canvas canvas{std::bit_cast<std::array<void*, 3>>(planes), strides};
             without_gil([&] { vision.filter(frame, canvas, chain, saliency); });
           })
      .def("edges", released(&Vision::edges))
      .def("lines", released(&Vision::lines))
      .def("features", released(&Vision::features))
      .def("match", released(&Vision::match))
      .def("register", released(&Vision::register_frames))
      .def("stitch", released(&Vision::stitch))
      .def("stereo", released(&Vision::stereo))
      .def("chirplet", [](Vision& vision, std::uintptr_t address, std::size_t count, double rate,
                          const Parameters& parameters) {
        return released(&Vision::chirplet)(vision, std::bit_cast<const float*>(address), count,
                                           rate, parameters);
      });
}

}  // namespace pulvinar::python
