#include <fmt/core.h>
#include <pango/pangocairo.h>

#include <algorithm>
#include <memory>
#include <mutex>
#include <utility>

#include "core/log.h"
#include "models/view/text_bitmap.h"

// Pango shapes every script, sets its direction, and finds a font for each character.
namespace pulvinar::models {
namespace {

class PangoRasteriser {
 public:
  PangoRasteriser() {
    const Object<PangoFontMap> fonts(pango_cairo_font_map_new());
    context_.reset(pango_font_map_create_context(fonts.get()));
    has_fonts_ = pango_layout_get_unknown_glyphs_count(lay_out("A", 10, 100).get()) == 0;
    if (!has_fonts_) {
      log::warning(
          "labels are drawn in plain capitals, since no font is installed; install "
          "fonts-dejavu-core");
    }
  }

  std::optional<TextBitmap> rasterise(const std::string& text, int height, int most_width) {
    if (!has_fonts_) return std::nullopt;
    const Object<PangoLayout> layout = lay_out(text, height, most_width);
    if (pango_layout_get_unknown_glyphs_count(layout.get()) > 0 && !std::exchange(warned_, true)) {
      log::warning("no font has all of the label '{}'; install one, such as fonts-noto", text);
    }
    PangoRectangle extent{};  // Right-to-left text is aligned to the right of the layout's width.
    pango_layout_get_pixel_extents(layout.get(), nullptr, &extent);
    const Size size{
        cairo_format_stride_for_width(CAIRO_FORMAT_A8, std::clamp(extent.width, 1, most_width)),
        std::clamp(extent.height, 1, 3 * height)};
    TextBitmap bitmap{size, std::vector<std::uint8_t>(size.area())};
    cairo_surface_t* surface = cairo_image_surface_create_for_data(
        bitmap.coverage.data(), CAIRO_FORMAT_A8, size.width, size.height, size.width);
    cairo_t* cairo = cairo_create(surface);
    const int left = std::max(size.width - extent.width, 0) / 2 - extent.x;
    cairo_move_to(cairo, left, 0);
    pango_cairo_show_layout(cairo, layout.get());
    cairo_destroy(cairo);
    cairo_surface_flush(surface);
    cairo_surface_destroy(surface);
    return bitmap;
  }

 private:
  struct Unref {
    void operator()(void* object) const { g_object_unref(object); }
  };
  template <class T>
  using Object = std::unique_ptr<T, Unref>;

  [[nodiscard]] Object<PangoLayout> lay_out(const std::string& text, int height,
                                            int most_width) const {
    const std::string font_name = fmt::format("Sans Bold {}px", height);
    Object<PangoLayout> layout(pango_layout_new(context_.get()));
    PangoFontDescription* font = pango_font_description_from_string(font_name.c_str());
    pango_layout_set_font_description(layout.get(), font);
    pango_font_description_free(font);
    pango_layout_set_width(layout.get(), most_width * PANGO_SCALE);
    pango_layout_set_ellipsize(layout.get(), PANGO_ELLIPSIZE_END);
    pango_layout_set_text(layout.get(), text.c_str(), -1);
    return layout;
  }

  Object<PangoContext> context_;
  bool has_fonts_ = false;
  bool warned_ = false;
};

}  // namespace

std::optional<TextBitmap> rasterise_system_font(const std::string& text, int height,
                                                int most_width) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  // Never freed: a thread may still draw while the process exits.
  static auto* const rasteriser = new PangoRasteriser;
  return rasteriser->rasterise(text, height, most_width);
}

}  // namespace pulvinar::models
