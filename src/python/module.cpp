// pulvinar._native: the C++ API as it is. What users call is typed Python, in the folder pulvinar.

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <bit>

#include "background_run.h"
#include "calls.h"
#include "gpu_context.h"
#include "messages.h"
#include "pulvinar/pulvinar.h"
#include "runs.h"
#include "step_channel.h"
#include "tensors.h"
#include "text.h"
#include "vision.h"

namespace pulvinar::python {
namespace {

namespace py = pybind11;

using Addresses = std::array<std::uintptr_t, 3>;
using Strides = std::array<std::ptrdiff_t, 3>;

template <class Pointer>
std::array<Pointer, 3> pointers(const Addresses& addresses) {
  return std::bit_cast<std::array<Pointer, 3>>(addresses);
}

void translate_errors() {
  static const py::handle errors = py::module_::import("pulvinar._errors").release();
  py::register_local_exception_translator([](std::exception_ptr failure) {
    const auto raise = [](const char* type, const Error& error) {
      PyErr_SetObject(errors.attr(type).ptr(), text(error.what()).ptr());
    };
    try {
      std::rethrow_exception(failure);
    } catch (const UsageError& error) {
      raise("UsageError", error);
    } catch (const DeviceError& error) {
      raise("DeviceError", error);
    } catch (const Error& error) {
      raise("Error", error);
    }
  });
}

void bind_library(py::module_& module) {
  module.def("version", version);
  module.def("is_forked", is_forked);
  module.def("usable_devices", [] {
    std::vector<std::string> devices;
    without_gil([&] { devices = usable_devices(); });
    return devices;
  });
  module.def("collect_messages", [](int level) { collect_messages(LogLevel{level}); });
  module.def("take_messages", [] {
    py::list taken;
    for (const auto& [level, message] : take_messages()) {
      taken.append(py::make_tuple(static_cast<int>(level), text(message)));
    }
    return taken;
  });
}

void bind_options(py::module_& module) {
  module.def("option_table", [] {
    py::list table;
    for (const OptionInfo& option : OptionInfo::all()) {
      table.append(py::make_tuple(option.name(), option.help(),
                                  option.kind() == OptionInfo::Kind::flag, option.choices(),
                                  option.scope() != OptionInfo::Scope::pipeline));
    }
    return table;
  });
  py::class_<Options>(module, "Options")
      .def(py::init())
      .def("copy", [](const Options& options) { return options; })
      .def(
          "add_stage",
          [](Options& options, const std::string& name, const std::shared_ptr<StepChannel>& channel,
             int batch, int memory, bool mix_streams) {
            options.add_stage(
                name, channel,
                {.batch = batch, .memory = Memory{memory}, .mix_streams = mix_streams});
          })
      .def("keep_pixels", [](Options& options, int memory) { options.keep_pixels(Memory{memory}); })
      .def("set", [](Options& options, const std::string& name,
                     const std::string& value) { options.set(name, value); })
      .def("load", [](Options& options, const std::string& file) { options.load(file); })
      .def("get",
           [](const Options& options, const std::string& name) { return text(options.get(name)); });
  module.def("reframe_options", Options::reframe);
  module.def("encode_options", Options::encode);
}

py::tuple fields_of(const Region& region) {
  const Rect box = region.box();
  return py::make_tuple(region.id(), box.x, box.y, box.width, box.height, region.score(), region);
}

py::object fields_of(const std::optional<CropWindow>& crop) {
  if (!crop) return py::none();
  return py::make_tuple(crop->corner.x, crop->corner.y, crop->size.width, crop->size.height);
}

void bind_result(py::module_& module) {
  py::class_<RgbPictures>(module, "Pictures")
      .def("fields",
           [](const RgbPictures& pictures) {
             return py::make_tuple(std::bit_cast<std::uintptr_t>(pictures.pixels.get()),
                                   pictures.count, pictures.size.height, pictures.size.width,
                                   pictures.cuda_device);
           })
      .def("tensor", export_pictures);
  py::class_<Region>(module, "Region")
      .def("label", &Region::label)
      .def("confidence", &Region::confidence);
  py::class_<Result>(module, "Result")
      .def("fields",
           [](const Result& result) {
             py::list regions;
             for (const Region& region : result.regions()) regions.append(fields_of(region));
             return py::make_tuple(result.stream(), result.frame(), result.time(),
                                   result.size().width, result.size().height, result.cut(),
                                   py::make_tuple(result.peak().x, result.peak().y), regions);
           })
      .def("objects",
           [](const Result& result) {
             py::list objects;
             for (const Object& object : result.objects()) {
               objects.append(py::make_tuple(object.label(), fields_of(object.region())));
             }
             return objects;
           })
      .def("crop", [](const Result& result) { return fields_of(result.crop()); })
      .def("second_crop", [](const Result& result) { return fields_of(result.second_crop()); })
      .def("layout", &Result::layout)
      .def("pixels", &Result::pixels)
      .def("json", &Result::json)
      .def("cuda_device", &Result::cuda_device)
      .def("host_map",
           [](const Result& result) {
             Map map;
             // A map on the host is at hand, and may be read after a fork.
             const auto fetch = [&] { map = result.map(); };
             result.cuda_device() ? without_gil(fetch) : fetch();
             return export_map(map, std::nullopt, false);
           })
      .def("cuda_map", [](const Result& result, bool on_default_stream) {
        return export_map(result.cuda_map(), result.cuda_device(), on_default_stream);
      });
}

void bind_steps(py::module_& module) {
  py::class_<StepChannel, std::shared_ptr<StepChannel>>(module, "StepChannel")
      .def(py::init([] {
        std::shared_ptr<StepChannel> made;
        without_gil([&] { made = make_shared_owner<StepChannel>(); });
        return made;
      }))
      .def("take",
           [](StepChannel& channel) -> py::object {
             std::optional<StepChannel::Batch> batch;
             without_gil([&] { batch = channel.take(); });
             if (!batch) return py::none();
             return py::make_tuple(std::move(batch->pictures), std::move(batch->results));
           })
      .def("answer", &StepChannel::answer);
}

Frame make_frame(int format, std::pair<int, int> size, const Addresses& planes,
                 const Strides& strides, std::optional<int> cuda_device, std::optional<double> time,
                 int dropped_before, std::pair<int, int> pixel_aspect, std::optional<int> matrix,
                 std::optional<bool> full_range) {
  return {.format = PixelFormat{format},
          .size = {size.first, size.second},
          .planes = pointers<const void*>(planes),
          .strides = strides,
          .time = time,
          .dropped_before = dropped_before,
          .pixel_aspect = {pixel_aspect.first, pixel_aspect.second},
          .matrix = matrix ? std::optional(ColorMatrix{*matrix}) : std::nullopt,
          .full_range = full_range,
          .cuda_device = cuda_device};
}

void bind_frames(py::module_& module) {
  py::class_<Tensor>(module, "Tensor")
      .def(py::init<const py::capsule&>())
      .def("address", &Tensor::address)
      .def("holds_bytes", &Tensor::holds_bytes)
      .def("shape", &Tensor::shape)
      .def("strides", &Tensor::strides);
  module.def("call_on_gpu", [](int ordinal, const py::function& function) {
    const GpuContext context(ordinal);
    return function();
  });
  py::class_<Frame>(module, "Frame").def(py::init(&make_frame));
}

void bind_recogniser(py::module_& module) {
  py::class_<Recogniser>(module, "Recogniser")
      .def("classes", &Recogniser::classes)
      .def("learn_frames",
           [](Recogniser& recogniser, const std::string& name, const std::vector<Frame>& frames) {
             without_gil([&] { recogniser.learn(name, frames); });
           })
      .def("learn_regions",
           [](Recogniser& recogniser, const std::string& name, const std::vector<Region>& regions) {
             without_gil([&] { recogniser.learn(name, regions); });
           })
      .def("save", [](const Recogniser& recogniser, const std::string& file, bool overwrite) {
        without_gil([&] { recogniser.save(file, overwrite); });
      });
}

/// Closes its steps first, so that its destructor does not wait for Python.
class ProcessorWithSteps : public Processor {
 public:
  ProcessorWithSteps(const Options& options, StepChannels steps)
      : Processor(options), steps_(std::move(steps)) {}
  ~ProcessorWithSteps() {
    for (const auto& step : steps_) step->close();
  }

 private:
  StepChannels steps_;
};

void bind_processor(py::module_& module) {
  py::class_<ProcessorWithSteps, Owner<ProcessorWithSteps>>(module, "Processor")
      .def(py::init([](const Options& options, const StepChannels& steps) {
        Owner<ProcessorWithSteps> made;
        without_gil([&] { made.reset(new ProcessorWithSteps(options, steps)); });
        return made;
      }))
      .def("process",
           [](ProcessorWithSteps& processor, const Frame& frame) {
             std::optional<Result> result;
             without_gil([&] { result = processor.process(frame); });
             return result;
           })
      .def("push", [](ProcessorWithSteps& processor,
                      const Frame& frame) { without_gil([&] { processor.push(frame); }); })
      .def("pop",
           [](ProcessorWithSteps& processor) {
             std::optional<Result> result;
             without_gil([&] { result = processor.pop(); });
             return result;
           })
      .def(
          "draw",
          [](ProcessorWithSteps& processor, const Result& result, const Frame& frame,
             const Addresses& planes, const Strides& strides) {
            without_gil([&] { processor.draw(result, frame, {pointers<void*>(planes), strides}); });
          })
      .def("set",
           [](ProcessorWithSteps& processor, const std::string& name, const std::string& value) {
             without_gil([&] { processor.set(name, value); });
           })
      .def("reset", [](ProcessorWithSteps& processor) { without_gil([&] { processor.reset(); }); })
      .def("discard",
           [](ProcessorWithSteps& processor) { without_gil([&] { processor.discard(); }); })
      .def("pending", &Processor::pending)
      .def("ideal_pending", &Processor::ideal_pending)
      .def("devices", &Processor::devices)
      .def("recogniser", &Processor::recogniser);
}

/// Runs when no Python code can any more, so that other exit handlers may still use the module.
void finish() {
  if (is_forked()) return;
  // A call may be waiting for a step, which can no longer answer.
  BackgroundRun::cancel_all();
  StepChannel::close_all();
  wait_for_calls();
  BackgroundRun::finish_all();
  set_log_handler({});
}

}  // namespace

PYBIND11_MODULE(_native, module) {
  translate_errors();
  bind_library(module);
  bind_result(module);
  bind_steps(module);
  bind_options(module);
  bind_frames(module);
  bind_recogniser(module);
  bind_processor(module);
  bind_runs(module);
  bind_vision(module);
  Py_AtExit(finish);
}

}  // namespace pulvinar::python
