#pragma once

// The processes below a guardian. As a subreaper it inherits whichever outlive their parents, even from sessions of
// their own, where launchers put ranks.

#include <set>
#include <string>

namespace teamtune {

/// The first two words of the command line of each of its children, without their folders, in which two builds differ.
std::set<std::string> names_of_children();

/// The CPU time that all below it have used, with those that have ended.
double descendants_cpu_seconds();

/// Kills and reaps them all.
void kill_descendants();

}  // namespace teamtune
