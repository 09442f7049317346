#include <utility>

#include "cli/batch.h"

// `run`, `reframe` and `encode` differ only in their product and their help.
namespace pulvinar::cli {
namespace {

Command video_command(std::string_view name, options::Product product, std::string_view summary,
                      std::vector<Example> examples) {
  return {.name = name,
          .summary = summary,
          .operands = "INPUT...",
          .options = options::options_for(product),
          .flags = {kConfigFlag, kJsonFlag},
          .examples = std::move(examples),
          .product = product,
          .run = run_batch};
}

}  // namespace

Command run_command() {
  return video_command(
      "run", options::Product::view,
      "Turn videos, images and cameras into saliency video, metadata and maps",
      {{"Heat over the picture. With no output named, it goes to ./clip.saliency.mp4",
        "pulvinar run clip.mp4 -o saliency.mp4"},
       {"Regions and maps of ten seconds, and no video",
        "pulvinar run clip.mp4 --start 1:30 --duration 10 --meta a.jsonl --maps a.npy"},
       {"A folder, resuming where an earlier run stopped",
        "pulvinar run videos/ -o 'out/{name}.mp4' --skip-existing"},
       {"Numbered images, with the model's three maps beside them",
        "pulvinar run 'f%04d.png' --view panel -o panel.mp4"},
       {"Two cameras on two GPUs, with their records on standard output",
        "pulvinar run /dev/video0 rtsp://camera/live --devices cuda:0,cuda:1 --meta -"}});
}

Command reframe_command() {
  return video_command(
      "reframe", options::Product::reframed, "Crop videos to another shape, following attention",
      {{"Upright, for a phone. With no output named, it goes to ./clip.reframed.mp4",
        "pulvinar reframe clip.mp4 -o upright.mp4 --aspect 9:16"},
       {"A folder, as squares", "pulvinar reframe videos/ -o 'square/{name}.mp4' --aspect 1:1"},
       {"Ready to post, with slides whole and two people in a split screen",
        "pulvinar reframe talk.mp4 -o post.mp4 --output-size 1080x1920 --layout auto"},
       {"A path to correct by hand, and a video that shows it",
        "pulvinar reframe clip.mp4 --save-path path.toml --preview -o check.mp4"},
       {"That path, once it is corrected", "pulvinar reframe clip.mp4 --path path.toml"}});
}

Command encode_command() {
  return video_command(
      "encode", options::Product::encoded, "Encode videos with the bits spent where people look",
      {{"H.264. With no output named, it goes to ./clip.encoded.mp4",
        "pulvinar encode clip.mp4 -o small.mp4"},
       {"HEVC, slowly, and gentler on the background",
        "pulvinar encode clip.mp4 -o small.mp4 --codec hevc --preset slow --strength 0.3"}});
}

}  // namespace pulvinar::cli
