#include "job/values/number.hpp"
#include "output/console.hpp"
#include "plot_style.h"
#include "verbs/bench/units.hpp"
#include "verbs/vary/rows.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

namespace cukload::cli {
namespace {

constexpr double plot_left = 110;
constexpr double plot_right = 870;
constexpr double plot_top = 20;
constexpr double plot_bottom = 400;
constexpr std::size_t line_colours = 8;

std::string html_text(std::string_view text) {
  std::string escaped;
  for (const char c : printable(text))
    escaped += detail::contains("&<>\"'", {&c, 1}) ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  return escaped;
}

/// The varied name along the x axis, and the place of each of its values, from 0 to 1.
struct SizeAxis {
  std::size_t name = 0;
  std::map<std::string, double> places{};
  bool is_logarithmic = false;
};

SizeAxis axis_along(std::size_t name, std::span<const Variant> variants) {
  SizeAxis axis{.name = name};
  const auto size_in = [&](const Variant& variant) {
    const auto number = job::parse_number(variant.values[name].second);
    return number && std::isfinite(to_double(*number)) ? to_double(*number) : 0;
  };
  axis.is_logarithmic = std::ranges::all_of(variants, [&](const Variant& variant) { return size_in(variant) > 0; });
  for (const Variant& variant : variants) {
    axis.places.emplace(variant.values[name].second,
                        axis.is_logarithmic ? std::log(size_in(variant)) : static_cast<double>(axis.places.size()));
  }
  const auto [low, high] = std::ranges::minmax(axis.places | std::views::values);
  for (auto& [value, place] : axis.places) place = high > low ? (place - low) / (high - low) : 0.5;
  return axis;
}

SizeAxis choose_axis(std::span<const Variant> variants) {
  for (std::size_t name = 0; name < variants.front().values.size(); ++name) {
    if (SizeAxis axis = axis_along(name, variants); axis.is_logarithmic && axis.places.size() > 1) return axis;
  }
  return axis_along(0, variants);
}

struct PlotLine {
  std::string label{};
  bool is_roofline = false;
  std::map<std::string, double> rates{};  ///< By the axis's value.
};

std::vector<PlotLine> lines_of(std::span<const Variant> variants, std::span<const VariedRound> rounds,
                               const SizeAxis& axis, bool counts_flops) {
  std::vector<PlotLine> lines;
  for (std::size_t i = 0; i < rounds.size(); ++i) {
    const RoundSummary& summary = rounds[i].summary;
    if (summary.has_failed) continue;  // A wrong kernel's speed means nothing.
    Variant others = variants[i];
    others.values.erase(others.values.begin() + static_cast<std::ptrdiff_t>(axis.name));
    const auto add = [&](const std::string& what, double us, bool is_roofline = false) {
      const std::string label = others.values.empty() ? what : what + ", " + others.label();
      if (us <= 0) return;
      if (std::ranges::count(lines, label, &PlotLine::label) == 0)
        lines.push_back({.label = label, .is_roofline = is_roofline});
      std::ranges::find(lines, label, &PlotLine::label)->rates[variants[i].values[axis.name].second] =
          (counts_flops ? summary.flops : summary.bytes) * 1e6 / us;
    };
    add("kernel", summary.us);
    for (const TimedReference& reference : summary.references) add(reference.label, reference.us);
    add("roofline", summary.roofline_us, true);
  }
  return lines;
}

/// A round number that divides the height into at most six parts.
double grid_step(double highest) {
  const double power = std::pow(10, std::floor(std::log10(highest / 6)));
  for (const double factor : {1, 2, 5}) {
    if (6 * factor * power >= highest) return factor * power;
  }
  return 10 * power;
}

class Plot {
public:
  Plot(SizeAxis axis, std::span<const PlotLine> lines, const char* unit) : axis_(std::move(axis)), unit_(unit) {
    double highest = 1;
    for (const PlotLine& line : lines) highest = std::max(highest, std::ranges::max(line.rates | std::views::values));
    step_ = grid_step(highest);
    steps_ = static_cast<int>(std::ceil(highest / step_));
  }

  [[nodiscard]] std::string grid(const std::string& name) const {
    std::string svg;
    for (int i = 0; i <= steps_; ++i) {
      svg += fmt::format(
          R"(<path class="grid" d="M{0} {1:.1f}H{2}"/><text x="{3}" y="{4:.1f}" text-anchor="end">{5}</text>)",
          plot_left, y(i * step_), plot_right, plot_left - 12, y(i * step_) + 4,
          i == 0 ? "0" : rate_text(i * step_, unit_));
    }
    double free_from = 0;
    for (const std::string& value : in_order(axis_.places)) {
      const double half_width = 4.0 * static_cast<double>(value.size()) + 4;
      if (x(value) - half_width < free_from) continue;
      free_from = x(value) + half_width;
      svg += fmt::format(R"(<text x="{:.1f}" y="{}" text-anchor="middle">{}</text>)", x(value), plot_bottom + 22,
                         html_text(value));
    }
    return svg + fmt::format(R"(<text x="{}" y="{}" text-anchor="middle">{}{}</text>)", (plot_left + plot_right) / 2,
                             plot_bottom + 48, html_text(name), axis_.is_logarithmic ? " (logarithmic)" : "");
  }

  [[nodiscard]] std::string draw(const PlotLine& line, std::string_view style) const {
    std::string points;
    std::string marks;
    for (const std::string& value : in_order(line.rates)) {
      const double rate = line.rates.at(value);
      points += fmt::format("{:.1f},{:.1f} ", x(value), y(rate));
      marks += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="5"><title>{} at {}: {}</title></circle>)", x(value),
                           y(rate), html_text(line.label), html_text(value), rate_text(rate, unit_));
    }
    return fmt::format("<g class=\"{}\"><polyline points=\"{}\"/>{}</g>\n", style, points, marks);
  }

private:
  [[nodiscard]] double x(const std::string& value) const {
    return plot_left + (plot_right - plot_left) * axis_.places.at(value);
  }
  [[nodiscard]] double y(double rate) const { return plot_bottom - (plot_bottom - plot_top) * rate / (steps_ * step_); }

  [[nodiscard]] std::vector<std::string> in_order(const std::map<std::string, double>& by_value) const {
    std::vector<std::string> values;
    values.reserve(by_value.size());
    for (const auto& [value, unused] : by_value) values.push_back(value);
    std::ranges::sort(values, {}, [&](const std::string& value) { return x(value); });
    return values;
  }

  SizeAxis axis_;
  const char* unit_;
  double step_ = 1;
  int steps_ = 1;
};

std::string html_table(const TableRows& rows) {
  std::string html;
  for (const TableRow& row : rows) {
    const char* const tag = html.empty() ? "th" : "td";
    html += "<tr>";
    for (const std::string& cell : row) html += fmt::format("<{0}>{1}</{0}>", tag, html_text(cell));
    html += "</tr>\n";
  }
  return "<table>\n" + html + "</table>\n";
}

}  // namespace

std::string plot_page(std::string_view title, std::span<const Variant> variants, std::span<const VariedRound> rounds) {
  const bool counts_flops = std::ranges::any_of(rounds, [](const VariedRound& each) { return each.summary.flops > 0; });
  const SizeAxis axis = choose_axis(variants);
  const std::string& size_name = variants.front().values[axis.name].first;
  const std::vector<PlotLine> lines = lines_of(variants, rounds, axis, counts_flops);
  const Plot plot(axis, lines, counts_flops ? "FLOP/s" : "B/s");
  std::string svg = plot.grid(size_name);
  std::string legend;
  std::size_t colour = 0;
  for (const PlotLine& line : lines) {
    const std::string style = line.is_roofline ? "roofline" : fmt::format("line{}", colour++ % line_colours);
    svg += plot.draw(line, style);
    legend += fmt::format(R"(<li class="{}"><span>{}</span></li>)", style, html_text(line.label));
  }
  if (std::ranges::any_of(rounds, [](const VariedRound& each) { return each.summary.has_failed; }))
    legend += "<li>Combinations that failed aren't plotted.</li>";
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{0}</title>
<style>{1}</style>
<h1>{0}: throughput over {2}</h1>
<ul>{3}</ul>
<svg viewBox="0 0 900 460" role="img" aria-label="Throughput over {2}. The table below has the same figures.">
{4}</svg>
{5}</html>
)",
                     html_text(title), embedded::plot_css, html_text(size_name), legend, svg,
                     html_table(varied_rows(variants, rounds, true)));
}

}  // namespace cukload::cli
