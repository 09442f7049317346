#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <numeric>

#include "cli/command.h"
#include "cli/training_session.h"
#include "core/atomic_file.h"
#include "core/error.h"
#include "core/log.h"
#include "core/text.h"
#include "media/still.h"
#include "models/recognition/model_file.h"
#include "stream/jobs/clashes.h"

namespace pulvinar::cli {
namespace {

constexpr auto kNewModelFlag =
    output_flag("The model to write; with --overwrite, it may be MODEL itself");

/// Makes other `learn` commands that write to the same folder wait. The model's file cannot hold
/// the lock, since it is replaced.
class FolderLock {
 public:
  explicit FolderLock(const std::string& output)
      : descriptor_(
            open((follow_links(output).parent_path() / ".").c_str(), O_RDONLY | O_CLOEXEC)) {
    if (flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return;
    log::info("waiting for another 'pulvinar learn' in the folder of {}", output);
    flock(descriptor_, LOCK_EX);
  }
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock() { close(descriptor_); }

 private:
  int descriptor_;
};

/// An image that was named must be read. One that was only found in a folder may be left out.
std::vector<models::Example> examples_in(std::span<const std::string> inputs,
                                         const models::InputShape& shape) {
  std::vector<models::Example> examples;
  for (const std::string& input : inputs) {
    const learn::Dataset dataset = learn::list_dataset(input);
    std::vector<int> places(dataset.items.size());
    std::iota(places.begin(), places.end(), 0);
    for (learn::Loaded& loaded : learn::load_items(dataset, places, shape)) {
      if (loaded.problem.empty()) {
        examples.push_back(std::move(loaded.example));
      } else if (dataset.items.front().file == input) {
        throw Error(loaded.problem);
      } else {
        log::warning("left out: {}", loaded.problem);
      }
    }
  }
  if (examples.empty()) throw Error("no image to learn from; give images, or folders of them");
  return examples;
}

ExitStatus run_learn(const Arguments& arguments) {
  const options::Settings& settings = arguments.settings;
  const std::string output = model_output(arguments);
  if (settings.inputs.size() < 3 || output.empty()) {
    throw UsageError(
        "learn needs a model, a class's name, images and an output: pulvinar learn MODEL CLASS "
        "IMAGE... -o MODEL");
  }
  const std::string& name = settings.inputs[1];
  const std::span<const std::string> images = std::span(settings.inputs).subspan(2);
  if (std::error_code ignored;
      media::is_still_name(name) && std::filesystem::exists(name, ignored)) {
    throw UsageError(fmt::format("the class's name is missing; put it before {}", name));
  }
  stream::check_not_an_input(output, images);

  const FolderLock lock(output);
  const auto before = models::read_recogniser(settings.inputs[0]);
  const std::vector<models::Example> examples = examples_in(images, before->input());
  TrainingSession session(settings);
  const auto after = before->with_class(name, examples, session.queues());
  if (session.progress_and_stop().stop.stop_requested())
    throw Error("interrupted; nothing was written");
  models::write_recogniser(*after, output, settings.overwrite);
  log::info("wrote {}, with {} for the {} class '{}'; it has {} classes", output,
            counted(std::ssize(examples), "image"),
            after->classes().size() > before->classes().size() ? "new" : "known", name,
            after->classes().size());
  return ExitStatus::done;
}

}  // namespace

Command learn_command() {
  return {.name = "learn",
          .summary = "Add a class to a recogniser, or improve one, from a few images",
          .operands = "MODEL CLASS IMAGE... -o MODEL",
          .options = {options::find_option("overwrite"), options::find_option("devices")},
          .flags = {kNewModelFlag},
          .examples = {{"One more class, without the images that the model was trained on",
                        "pulvinar learn things.safetensors key keys/ -o more.safetensors"}},
          .run = run_learn};
}

}  // namespace pulvinar::cli
