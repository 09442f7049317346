#include "runs.h"

#include <pybind11/stl.h>

#include <array>

#include "background_engine.h"
#include "background_run.h"
#include "calls.h"
#include "text.h"

namespace pulvinar::python {
namespace {

namespace py = pybind11;

/// The keywords of a pulvinar.Report for each.
py::list fields_of(const std::vector<Report>& reports) {
  constexpr std::array kStatuses{"done", "skipped", "interrupted", "failed", "not_started"};
  const auto if_any = [](const std::string& value) {
    return value.empty() ? py::none() : text(value);
  };
  py::list each;
  for (const Report& report : reports) {
    py::dict fields;
    fields["stream"] = report.stream();
    fields["input"] = text(report.input());
    fields["name"] = text(report.name());
    fields["status"] = kStatuses.at(static_cast<int>(report.outcome()));
    fields["error"] = if_any(report.error());
    for (const char* option : {"output", "meta", "maps", "events"})
      fields[option] = if_any(report.output(option));
    fields["path"] = if_any(report.output("save-path"));
    fields["frames"] = report.frames();
    fields["dropped"] = report.dropped();
    fields["damaged"] = report.damaged();
    fields["incomplete"] = report.incomplete();
    each.append(fields);
  }
  return each;
}

void bind_pipeline(py::module_& module) {
  py::class_<BackgroundRun, std::shared_ptr<BackgroundRun>>(module, "Run")
      .def(py::init([](const std::vector<std::string>& inputs, const Options& options,
                       int first_stream, bool wants_results, const StepChannels& steps) {
        const auto start = [&](const Pipeline::Callback& on_result) -> BackgroundRun::Work {
          const auto pipeline = std::make_shared<Pipeline>(inputs, options, first_stream);
          return {.finish = [=] { return pipeline->run(on_result); },
                  .cancel = [=] { pipeline->cancel(); },
                  .recogniser = [=] { return pipeline->recogniser(); }};
        };
        std::shared_ptr<BackgroundRun> made;
        without_gil([&] { made = make_shared_owner<BackgroundRun>(start, wants_results, steps); });
        return made;
      }))
      .def("poll",
           [](BackgroundRun& run) {
             std::optional<Result> result;
             without_gil([&] { result = run.poll(); });
             return result;
           })
      .def("wait",
           [](BackgroundRun& run, double seconds) {
             bool over = false;
             without_gil([&] { over = run.wait(std::chrono::duration<double>(seconds)); });
             return over;
           })
      .def("cancel", [](BackgroundRun& run) { without_gil([&] { run.cancel(); }); })
      .def("recogniser",
           [](const BackgroundRun& run) {
             std::optional<Recogniser> recogniser;
             without_gil([&] { recogniser = run.recogniser(); });
             return recogniser;
           })
      .def("ended", &BackgroundRun::ended)
      .def("reports", [](BackgroundRun& run) { return fields_of(run.reports()); });
  module.def("survey", [](const std::vector<std::string>& inputs, const Options& options) {
    std::vector<Report> reports;
    without_gil([&] { reports = Pipeline(inputs, options).survey(); });
    return fields_of(reports);
  });
}

void bind_engine(py::module_& module) {
  py::class_<BackgroundEngine, Owner<BackgroundEngine>>(module, "Engine")
      .def(py::init([](const Options& options, const StepChannels& steps) {
        Owner<BackgroundEngine> made;
        without_gil([&] { made.reset(new BackgroundEngine(options, steps)); });
        return made;
      }))
      .def("add",
           [](BackgroundEngine& engine, const std::string& input, const Options& options,
              bool wants_results, const StepChannels& steps) {
             std::pair<int, std::shared_ptr<BackgroundRun>> added;
             without_gil([&] { added = engine.add(input, options, wants_results, steps); });
             return added;
           })
      .def("close", [](BackgroundEngine& engine) { without_gil([&] { engine.close(); }); });
}

}  // namespace

void bind_runs(py::module_& module) {
  bind_pipeline(module);
  bind_engine(module);
}

}  // namespace pulvinar::python
