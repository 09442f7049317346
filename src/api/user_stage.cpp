#include "api/user_stage.h"

#include <fmt/format.h>

#include <mutex>
#include <nlohmann/json.hpp>
#include <utility>

#include "api/result_state.h"
#include "core/error.h"
#include "core/text.h"
#include "options/stage_spec.h"
#include "stream/stages/stages.h"

namespace pulvinar::api {
namespace {

/// Every stream with these options calls the same object, so they take turns.
struct UserCode {
  std::string name;
  std::shared_ptr<Stage> stage;
  std::mutex mutex{};
};

/// On one line, whatever white space it had.
std::string checked_json(const std::string& text) {
  return text.empty() ? "null" : nlohmann::ordered_json::parse(text).dump();
}

class UserStage final : public stream::Stage {
 public:
  UserStage(const stream::StageSetup& setup, std::shared_ptr<UserCode> code, stream::RgbSlot rgb,
            stream::Slot<std::string> findings)
      : setup_(setup), code_(std::move(code)), rgb_(rgb), findings_(findings) {}

  void enqueue(stream::Batch& batch) override {
    setup_.queue.finish();
    std::vector<Result> results;
    for (int index = 0; index < batch.size(); ++index) {
      const stream::Record record =
          batch.state<stream::RecordFormat>(index).record_of(batch[index]);
      results.push_back(Access::make<Result>(result_state(record, batch[index], std::nullopt)));
    }
    try {
      const auto found =
          call(rgb_pictures({batch.pixels(0, rgb_), &setup_.device}, batch.size()), results);
      for (int index = 0; index < batch.size(); ++index) {
        batch[index].set(findings_, found.empty() ? "null" : checked_json(found[index]));
      }
    } catch (const nlohmann::json::parse_error& error) {
      fail(batch, fmt::format("its result is not JSON, at byte {}", error.byte));
    } catch (const std::exception& error) {
      fail(batch, error.what());
    } catch (...) {
      fail(batch, "it threw something other than a std::exception");
    }
  }

 private:
  std::vector<std::string> call(const RgbPictures& pictures, const std::vector<Result>& results) {
    const std::scoped_lock lock(code_->mutex);
    std::vector<std::string> found = code_->stage->process(pictures, results);
    if (found.empty() || found.size() == results.size()) return found;
    throw Error(fmt::format("it gave {} for {}", counted(std::ssize(found), "result"),
                            counted(pictures.count, "frame")));
  }

  /// Never with a DeviceError, since the frames are not to come again.
  void fail(stream::Batch& batch, std::string_view cause) const {
    const Error error(fmt::format("the stage '{}' failed: {}", code_->name, printable(cause)));
    for (int index = 0; index < batch.size(); ++index)
      batch.fail(index, std::make_exception_ptr(error));
  }

  stream::StageSetup setup_;
  std::shared_ptr<UserCode> code_;
  stream::RgbSlot rgb_;
  stream::Slot<std::string> findings_;
};

}  // namespace

stream::CustomOperator user_operator(std::string_view name, std::shared_ptr<Stage> stage,
                                     const StageOptions& options) {
  using Descriptor = stream::StageDescriptor;
  constexpr int kLargestBatch = 256;
  options::check_stage_name(name);
  if (!stage) throw UsageError("the stage is null");
  if (options.batch < 1 || options.batch > kLargestBatch) {
    throw UsageError(fmt::format("a stage's batch must be from 1 to {} frames", kLargestBatch));
  }
  if (options.reserved != StageOptions().reserved) {
    throw UsageError("the stage's options use what this library does not know; update the library");
  }
  const std::shared_ptr<UserCode> code(new UserCode{std::string(name), std::move(stage)});
  const auto build = [=](const stream::OperatorSetup& setup, const stream::RecordFormat& so_far) {
    const stream::RgbSlot rgb{"stage's rgb", setup.position};
    const stream::Slot<std::string> findings{"stage's findings", setup.position};
    Descriptor own{
        .name = setup.key,
        .variant = fmt::to_string(fmt::ptr(code)),
        .reads = so_far.reads(),
        .writes = {findings},
        .always = true,
        .ordered = true,
        .extent = Descriptor::Extent::picture,
        .mixes_streams = options.mix_streams,
        .batch_limit = options.batch,
        .thread = Descriptor::Thread::own,
        .affinity = options.memory == Memory::host ? Descriptor::Affinity::host
                                                   : Descriptor::Affinity::picture,
        .make_state = [so_far](auto&) { return std::make_shared<stream::RecordFormat>(so_far); },
        .make = stream::stage_factory<UserStage>(code, rgb, findings)};
    own.reads.insert(own.reads.end(), {stream::kMap, rgb});
    const auto report = [findings](const stream::FrameContext& frame, JsonWriter& json) {
      json.value(RawJson{frame.get(findings)});
    };
    return stream::Operator{{stream::rgb_stage(setup.picture, rgb), own}, {findings}, report};
  };
  return {code->name, build};
}

}  // namespace pulvinar::api
