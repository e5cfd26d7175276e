#pragma once

#include "history/changes.hpp"
#include "history/segmentation.hpp"

namespace teamtune {

/// Tells the steps among the cuts, and joins the other cuts into drifts.
Course course_of(const Segmentation& segmentation, double threshold);

}  // namespace teamtune
