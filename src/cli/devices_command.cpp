#include <fmt/core.h>
#include <sched.h>

#include <memory>

#include "cli/command.h"
#include "cli/console.h"
#include "cli/json_report.h"
#include "core/error.h"
#include "core/text.h"
#include "devices/discovery.h"
#include "devices/transfer.h"
#include "kernels/cpu/vector_targets.h"
#include "media/codecs.h"

namespace pulvinar::cli {
namespace {

constexpr int kDevicesSchema = 1;
constexpr std::size_t kColumn = 20;

struct GpuStatus {
  std::string id;
  std::string compute;
  devices::GpuInfo info;
  std::string nvenc_problem = "the GPU is unusable";
  std::shared_ptr<devices::Device> device{};  ///< Null if it could not be opened.
};

struct GpuLink {
  std::string from;
  std::string to;
  std::string route;
};

struct Machine {
  std::string cpu_name = devices::open_device({})->name();
  int threads = 0;
  std::vector<GpuStatus> gpus;
  std::string gpu_problem;
  std::vector<GpuLink> links;
  media::CodecInventory codecs = media::list_codecs();
};

/// Opens the GPU, since only that shows whether it works.
GpuStatus probe_gpu(const devices::GpuInfo& info) {
  const devices::DeviceId id{devices::DeviceKind::cuda, info.ordinal};
  GpuStatus gpu{to_string(id), fmt::format("{}.{}", info.compute_major, info.compute_minor), info};
  if (!info.problem.empty()) return gpu;
  try {
    gpu.device = devices::open_device(id);
    gpu.nvenc_problem = media::nvenc_problem(*gpu.device);
  } catch (const DeviceError& error) {
    gpu.info.problem = error.what();
  }
  return gpu;
}

Machine probe_machine() {
  Machine machine;
  cpu_set_t cores{};
  sched_getaffinity(0, sizeof cores, &cores);
  machine.threads = CPU_COUNT(&cores);
  const devices::GpuInventory inventory = devices::list_gpus();
  machine.gpu_problem = inventory.problem;
  for (const devices::GpuInfo& info : inventory.gpus) machine.gpus.push_back(probe_gpu(info));
  for (const GpuStatus& from : machine.gpus) {
    for (const GpuStatus& to : machine.gpus) {
      if (&from == &to || !from.device || !to.device) continue;
      const std::string route(to_string(devices::find_route(*from.device, *to.device)));
      machine.links.push_back({from.id, to.id, route});
    }
  }
  return machine;
}

void write_machine(JsonWriter& json, const Machine& machine) {
  json.key("devices").begin_array().begin_object();
  json.member("id", "cpu").member("name", machine.cpu_name).member("problem", nullptr);
  json.member("threads", machine.threads);
  json.member("instruction_sets", kernels::cpu::vector_targets()).end_object();
  for (const GpuStatus& gpu : machine.gpus) {
    json.begin_object().member("id", gpu.id).member("name", gpu.info.name);
    json.member("problem", null_if_empty(gpu.info.problem)).member("compute", gpu.compute);
    json.member("memory_bytes", gpu.info.memory_bytes);
    json.member("nvenc_problem", null_if_empty(gpu.nvenc_problem)).end_object();
  }
  json.end_array().member("gpu_problem", null_if_empty(machine.gpu_problem));
  json.key("links").objects(machine.links, [&](const GpuLink& link) {
    json.member("from", link.from).member("to", link.to).member("route", link.route);
  });
  const media::CodecInventory& codecs = machine.codecs;
  json.member("ffmpeg", codecs.ffmpeg_version);
  json.member("decoders", codecs.decoders).member("hardware_decoders", codecs.hardware_decoders);
  json.member("encoders", codecs.encoders).member("hardware_encoders", codecs.hardware_encoders);
}

std::string gpu_line(const GpuStatus& gpu) {
  const std::string state = !gpu.info.problem.empty()   ? "unusable: " + gpu.info.problem
                            : gpu.nvenc_problem.empty() ? "NVENC works"
                                                        : "no NVENC: " + gpu.nvenc_problem;
  return fmt::format("{}; compute {}; {:.0f} GiB; {}", gpu.info.name, gpu.compute,
                     static_cast<double>(gpu.info.memory_bytes) / (1U << 30U), state);
}

std::string machine_as_text(const Machine& machine) {
  std::string page;
  const auto add = [&](std::string_view label, const std::string& value) {
    page += labelled(label, value, kColumn);
  };
  const auto list = [](const std::vector<std::string>& names) {
    return names.empty() ? "none" : joined(names, ", ");
  };
  add("cpu", fmt::format("{}; {}; {}", machine.cpu_name, counted(machine.threads, "thread"),
                         list(kernels::cpu::vector_targets())));
  for (const GpuStatus& gpu : machine.gpus) add(gpu.id, gpu_line(gpu));
  if (machine.gpus.empty()) add("cuda", "unusable: " + machine.gpu_problem);
  for (const GpuLink& link : machine.links)
    add(link.from + " to " + link.to, link.route + " copies");
  page += '\n';
  const std::string no_gpu = machine.gpu_problem.empty() ? "" : " (no GPU to run them on)";
  add("FFmpeg", machine.codecs.ffmpeg_version);
  add("decoders", list(machine.codecs.decoders));
  add("  on NVDEC", list(machine.codecs.hardware_decoders) + no_gpu);
  add("encoders", list(machine.codecs.encoders));
  add("  on NVENC", list(machine.codecs.hardware_encoders) + no_gpu);
  return page;
}

ExitStatus run_devices(const Arguments& arguments) {
  const Machine machine = probe_machine();
  print(arguments.has(kJsonFlag.name)
            ? json_report(kDevicesSchema, [&](JsonWriter& json) { write_machine(json, machine); })
            : machine_as_text(machine));
  return ExitStatus::done;
}

}  // namespace

Command devices_command() {
  return {.name = "devices",
          .summary = "List devices, their links, decoders and encoders, and why a GPU is unusable",
          .flags = {kJsonFlag},
          .examples = {{"See what this machine offers", "pulvinar devices"}},
          .run = run_devices};
}

}  // namespace pulvinar::cli
