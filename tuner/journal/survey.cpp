#include "journal/survey.hpp"

#include <algorithm>

#include "support/json.hpp"

namespace teamtune {

Json encode(const ProgramSurvey& survey) {
  Json sites = Json::array();
  for (const SurveyedSite& site : survey.sites) {
    Json& json = sites.emplace_back(encode(site.id));
    if (site.id.machine.empty()) json.erase("machine");
    json.update({{"launches", site.launches}, {"seconds", site.seconds}});
    if (!site.reason.empty()) json["reason"] = site.reason;
  }
  return {{"machine", survey.machine},
          {"command", survey.command},
          {"program", survey.program},
          {"run_seconds", survey.seconds},
          {"processes", survey.processes},
          {"own_figure", survey.has_own_figure},
          {"sites", sites}};
}

ProgramSurvey decode_survey(const Json& line) {
  ProgramSurvey survey{.machine = line.at("machine"),
                       .command = line.at("command"),
                       .program = line.at("program"),
                       .seconds = line.at("run_seconds"),
                       .processes = line.at("processes"),
                       .has_own_figure = line.value("own_figure", false)};
  for (const Json& site : line.at("sites")) {
    survey.sites.push_back({.id = {.machine = site.value("machine", ""),
                                   .workload = site.at("workload"),
                                   .problem = decode_settings(site.at("problem"))},
                            .launches = site.at("launches"),
                            .seconds = site.at("seconds"),
                            .reason = site.value("reason", "")});
  }
  const auto is_negative = [](const SurveyedSite& site) { return site.launches < 0 || site.seconds < 0; };
  if (survey.processes < 1 || survey.seconds <= 0 || std::ranges::any_of(survey.sites, is_negative))
    throw InputError("a survey needs a process, a run that took some time, and no count or time below 0");
  return survey;
}

}  // namespace teamtune
