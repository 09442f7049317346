#include "cli/command.h"
#include "stream/stages/operator.h"

namespace pulvinar::cli {

std::span<const Command> commands() {
  static const std::vector<Command> all = [] {
    std::vector list{run_command(),   watch_command(), reframe_command(), encode_command(),
                     eval_command(),  crops_command(), train_command(),   classify_command(),
                     learn_command(), flow_command()};
    for (const stream::OperatorKind& kind : stream::operator_kinds()) {
      list.push_back(kind.name == "features" ? features_command() : stage_command(kind));
    }
    list.insert(list.end(), {register_command(), stitch_command(), stereo_command(),
                             chirplet_command(), devices_command(), bench_command()});
    return list;
  }();
  return all;
}

std::vector<Parameter> concatenated(std::span<const Parameter> first,
                                    const std::vector<Parameter>& second) {
  std::vector<Parameter> both(first.begin(), first.end());
  both.insert(both.end(), second.begin(), second.end());
  return both;
}

std::vector<Parameter> Command::own_parameters() const {
  std::vector<Parameter> declared;
  for (const Parameter* option : options) declared.push_back(*option);
  return concatenated(declared, flags);
}

std::vector<Parameter> Command::all_parameters() const {
  return concatenated(own_parameters(), {kCommonFlags.begin(), kCommonFlags.end()});
}

}  // namespace pulvinar::cli
