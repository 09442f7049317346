#include "stream/jobs/clashes.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "core/error.h"
#include "stream/jobs/file_identity.h"

namespace pulvinar::stream {
namespace {

/// Who reads and who writes each file, pipe or URL.
class ClashChecker {
 public:
  void read(const media::Locator& input) {
    for (const std::string& key : disk_.identities(input, STDIN_FILENO))
      readers_[key] = input.display();
  }

  /// `files` is null for an output of the whole run.
  void write(const Output& output, const JobFiles* files) {
    for (const std::string& key : disk_.identities(output.locator, STDOUT_FILENO)) {
      if (const auto reader = readers_.find(key); reader != readers_.end()) {
        throw UsageError(fmt::format("{} {} is the input {}; choose another name for the output",
                                     output.flag, output.locator.display(), reader->second));
      }
      const auto [earlier, fresh] = writers_.try_emplace(key, Writer{&output, files});
      if (!fresh && earlier->second.output != &output) refuse(earlier->second, {&output, files});
    }
  }

 private:
  struct Writer {
    const Output* output;
    const JobFiles* files;
  };

  [[noreturn]] static void refuse(Writer first, Writer second) {
    const std::string target = second.output->locator.kind == media::LocatorKind::pipe
                                   ? "standard output"
                                   : second.output->locator.display();
    if (first.output->flag != second.output->flag) {
      throw UsageError(fmt::format("{} and {} would both write {}; give each a place of its own",
                                   first.output->flag, second.output->flag, target));
    }
    throw UsageError(fmt::format(
        "{} and {} would both be written to {}; put {{stream}}, the input's number, in {}",
        first.files->job.name, second.files->job.name, target, first.output->flag));
  }

  FileSurvey disk_;
  std::map<std::string, std::string> readers_;
  std::map<std::string, Writer> writers_;
};

}  // namespace

void check_clashes(const RunFiles& run) {
  ClashChecker checker;
  for (const JobFiles& files : run.each) {
    checker.read(files.input.locator);
    if (!files.job.given_path.empty())
      checker.read({media::LocatorKind::file, files.job.given_path});
  }
  for (const Output& output : run.shared) checker.write(output, nullptr);
  for (const JobFiles& files : run.each) {
    for (const Output& output : files.outputs) checker.write(output, &files);
  }
}

std::vector<Input> without_earlier_results(const RunFiles& run) {
  FileSurvey disk;
  std::map<std::string, const JobFiles*> writers;
  for (const JobFiles& files : run.each) {
    for (const Output& output : files.outputs) {
      for (const std::string& key : disk.identities(output.locator, STDOUT_FILENO))
        writers[key] = &files;
    }
  }
  std::vector<Input> inputs;
  for (const JobFiles& files : run.each) {
    const auto is_result = [&](const std::string& key) {
      const auto writer = writers.find(key);
      return writer != writers.end() && writer->second != &files;
    };
    if (!files.input.found ||
        std::ranges::none_of(disk.identities(files.input.locator, STDIN_FILENO), is_result)) {
      inputs.push_back(files.input);
    }
  }
  return inputs;
}

void check_apart(const Job& job, const Job& running) {
  FileSurvey disk;
  const auto files_of = [&disk](const Job& of, bool with_input) {
    std::map<std::string, std::string> names;
    for (const std::string& output : of.own_outputs()) {
      if (output.empty()) continue;
      const media::Locator locator = media::locate_output(output);
      for (const std::string& key : disk.identities(locator, STDOUT_FILENO))
        names[key] = locator.display();
    }
    if (!with_input) return names;
    for (const std::string& key : disk.identities(media::locate_input(of.input), STDIN_FILENO))
      names[key] = of.name;
    return names;
  };
  for (const bool with_own_input : {false, true}) {
    const auto taken = files_of(running, !with_own_input);
    for (const auto& [key, name] : files_of(job, with_own_input)) {
      if (!taken.contains(key)) continue;
      throw UsageError(
          fmt::format("{} is in use by stream {}; wait for that, or choose another name", name,
                      running.stream));
    }
  }
}

void check_not_an_input(const std::string& output, std::span<const std::string> inputs) {
  ClashChecker checker;
  for (const std::string& input : inputs) checker.read(media::locate_input(input));
  checker.write({"--output", media::locate_output(output)}, nullptr);
}

}  // namespace pulvinar::stream
