#include "operators/device_context.h"

#include <algorithm>
#include <array>

#include "kernels/kernel_table.h"
#include "models/expression/compiler.h"
#include "models/expression/text.h"

namespace pulvinar::operators {

DeviceContext::DeviceContext(devices::Queue& queue)
    : kernels_(*kernels::kernels_for(queue.device()).operators),
      memory_(queue.device().make_private_pool()),
      queue_(&queue),
      evaluator_(kernels::kernels_for(queue.device()).make_expression_evaluator(queue)) {}

devices::PictureBuffer DeviceContext::download(const devices::PictureBuffer& picture) {
  if (queue_->device().shares_host_memory()) return picture;
  const auto copy = devices::allocate_picture(queue_->device().staging(), picture.picture.format);
  devices::copy_picture(*queue_, copy.picture, picture.picture);
  queue_->finish();
  return copy;
}

void DeviceContext::resample(const kernels::Resampling<std::uint8_t>& rules) {
  if (queue_->device().shares_host_memory()) return kernels::cpu::resample(rules);
  for (const auto& rule : rules) sweep(rule, rule.target.plane.size);
}

PlaneBatch<float> DeviceContext::grey(Pictures pictures, Size size) {
  const PictureFormat& format = pictures[0].format;
  auto found = std::ranges::find_if(
      scalings_, [&](const Scaling& each) { return each.from == format && each.to == size; });
  if (found == scalings_.end()) {
    const auto make = kernels::kernels_for(queue_->device()).make_luma_scaler;
    found = scalings_.insert(found, {format, size, make(*queue_, format, size)});
  }
  const auto planes = take<float>(size, static_cast<int>(pictures.size()));
  found->scaler->run(pictures, planes.view());
  return planes;
}

std::vector<PlaneBatch<float>> DeviceContext::evaluate(
    const Plan& plan, std::span<const Planes<const float>> inputs) {
  std::vector<PlaneBatch<float>> results;
  std::vector<Planes<float>> outputs;
  for (int i = 0; i < plan.outputs; ++i) {
    outputs.push_back(results.emplace_back(take<float>(inputs[0].size, inputs[0].count)).view());
  }
  evaluator_->run(plan, inputs, outputs);
  return results;
}

void DeviceContext::trim() {
  queue_->finish();
  scalings_.clear();
  memory_.trim();
  queue_->device().memory().trim();
}

Plan plan_of(std::initializer_list<std::string_view> expressions) {
  constexpr std::array<std::string_view, 1> kInputs{"v"};
  std::vector<models::expression::Expression> outputs;
  for (const std::string_view text : expressions) {
    outputs.push_back(models::expression::parse(text, kInputs));
  }
  return models::expression::compile(outputs, kInputs.size());
}

}  // namespace pulvinar::operators
