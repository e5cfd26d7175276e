#include "frame.hpp"

#include <fmt/format.h>

#include <ranges>

#include "assets.hpp"
#include "support/escape.hpp"

namespace teamtune::plots {
namespace {

// Nothing in it can then end the script element.
std::string inline_json(const Json& json) {
  std::string text;
  for (const char letter : dump(json)) text += letter == '<' ? "\\u003c" : std::string_view(&letter, 1);
  return text;
}

}  // namespace

std::string page_start(const std::string& title) {
  return fmt::format(R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>teamtune: {0}</title>
<style>{1}</style>
<main>
<h1>teamtune <span class="dim">{0}</span></h1>
)",
                     title, page_style);
}

std::string page_end() { return fmt::format("</main>\n{}{}</html>\n", vega_elements, page_scripts); }

std::string opening(std::span<const std::string> sentences, std::span<const std::string> warnings) {
  std::string html = "<ul class=\"lead\">";
  for (const std::string& sentence : sentences) html += "<li>" + xml_text(sentence) + ".\n";
  html += "</ul>\n";
  for (const std::string& warning : warnings) html += "<p class=\"warning\">" + xml_text(warning) + "</p>\n";
  return html;
}

std::string code_block(const std::string& code) {
  if (code.empty()) return {};
  std::string html;
  for (const auto line : std::views::split(code, '\n'))
    html += (html.empty() ? "" : "\n") + xml_text(std::string_view(line.begin(), line.end()));
  return fmt::format(R"(<div class="code"><button class="copy">Copy</button><pre><code>{}</code></pre></div>)", html);
}

std::string figures(const std::vector<Chart>& charts, bool names_machines) {
  std::string html;
  for (const Chart& chart : charts) {
    const std::string& hardware = chart.subject.hardware;
    const std::string whose =
        names_machines && !hardware.empty() ? "<span class=\"dim\">, on " + xml_text(hardware) + "</span>" : "";
    html += fmt::format(
        R"(<figure><h4>{}{}</h4><div class="chart" data-name="{}"><script type="application/json">{}</script></div>)"
        R"(<figcaption>{}</figcaption><div class="tools"><button class="list" aria-expanded="false">Values</button>)"
        R"(<button class="save">Save as SVG</button></div></figure>)"
        "\n",
        xml_text(chart.title), whose, file_name(chart), inline_json(standalone(chart)), xml_text(chart.caption));
  }
  return html.empty() ? "" : "<div class=\"figures\">\n" + html + "</div>\n";
}

std::string in_table(std::string_view head, const std::string& body) {
  return fmt::format("<div class=\"scroll\"><table>{}\n{}</table></div>\n", head, body);
}

}  // namespace teamtune::plots
