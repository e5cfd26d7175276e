#pragma once

#include <teamtune/profile_page.hpp>

#include "chart.hpp"

namespace teamtune::plots {

/// A listing's first rows in each of the page's runs: their times, or where those have different workers, their speeds.
Chart runs_chart(const ProfilePage& page, const ProfileListing& listing);

}  // namespace teamtune::plots
