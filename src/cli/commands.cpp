#include <array>

#include "cli/command.h"
#include "operators/stages/stage.h"

namespace pulvinar::cli {

std::span<const Command> commands() {
  static const std::vector<Command> all = [] {
    std::vector list{run_command(),   reframe_command(),  encode_command(), eval_command(),
                     train_command(), classify_command(), learn_command(),  flow_command()};
    for (const operators::StageKind& kind : operators::stage_kinds()) {
      list.push_back(kind.name == "features" ? features_command() : stage_command(kind));
    }
    list.insert(list.end(), {register_command(), stitch_command(), stereo_command(),
                             chirplet_command(), devices_command(), bench_command()});
    return list;
  }();
  return all;
}

std::span<const Flag> common_flags() {
  static constexpr std::array kFlags{
      Flag{"quiet", "", "Print only warnings and errors, and no progress", 'q'},
      Flag{"verbose", "", "Print details as well", 'v'},
      Flag{"help", "", "Show this help", 'h'},
  };
  return kFlags;
}

}  // namespace pulvinar::cli
