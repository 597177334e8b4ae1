#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace warpline {

/// 0xRRGGBB.
using Rgb = std::uint32_t;

// All of these take dark text, and show on a light page and on a dark one.
inline constexpr auto kKernelFills =
    std::to_array<Rgb>({0x6aaef5, 0xf0a35a, 0x6cc68a, 0xd592ec, 0xe6cf55, 0xf08a8a, 0x56cfd2});
inline constexpr Rgb kGrayFill = 0x9aa1ad;

struct Box {
  double x = 0;
  double y = 0;
  double width = 0;
  double height = 0;
};

/// A picture that is made without Qt, and then written as SVG or PNG.
struct Drawing {
  static constexpr int kWidth = 1050;
  /// The usual width of a character.
  static constexpr double kCharacterWidth = 6.4;

  struct Bar {
    Box box;
    Rgb fill = 0;
    /// What a pointer on it shows.
    std::string tip;
  };

  enum class Anchor : std::uint8_t { Start, Middle, End };

  struct Caption {
    double x = 0;
    double baseline = 0;
    std::string text;
    Anchor anchor = Anchor::Start;
    bool isOnBar = false;
  };

  struct LegendEntry {
    Rgb fill = 0;
    std::string text;
  };

  /// Adds a bar with as much of the label as fits.
  void addLabeledBar(Box box, Rgb fill, std::string_view label, std::string tip);

  int height = 0;
  /// The backgrounds of rows.
  std::vector<Box> bands;
  std::vector<Bar> bars;
  std::vector<Caption> captions;
};

}  // namespace warpline
