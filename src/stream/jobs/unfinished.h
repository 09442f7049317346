#pragma once

#include <string>

#include "media/locator.h"
#include "stream/jobs/plan.h"
#include "stream/jobs/report.h"

/// So that a later run does not take a short output for a finished one. While a job runs, a hidden
/// file beside each output marks it, and so outlasts a kill. When it ends, extended attributes take
/// over, which go away when the output is replaced.
namespace pulvinar::stream {

/// What a job's outputs are made of.
struct Origin {
  std::string version;  ///< Of the input and of a given path. Empty unless the input is on disk.
  std::string excerpt;  ///< Empty if every frame of the input is read.
  std::string input;    ///< Its absolute path, if it is on disk.
};

Origin origin_of(const std::string& input, const std::string& given_path,
                 const options::Settings& settings);

/// Call it before anything is written to `output`. `origin` is from before the input opened.
void mark_started(const std::string& output, const Origin& origin);

/// Returns whether the job's outputs are whole. An interruption is how a live input normally ends.
bool mark_ended(const Job& job, const StreamResult& result);

/// After a run: the same for the outputs that its jobs share, which are committed last.
bool mark_ended(const Plan& plan, const Report& report);

enum class OutputState {
  finished,  ///< As far as is known.
  cut_short,
  outdated,  ///< It is of another version of the input, or of an excerpt.
  foreign,   ///< It is of another file.
};

/// `output` exists.
OutputState state_of(const media::Locator& output, const Origin& wanted);

}  // namespace pulvinar::stream
