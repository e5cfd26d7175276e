#pragma once

// Where `make_once` keeps its copies: a file in memory with no name, which a supervisor hands to one worker at a time,
// and which goes when they do.

namespace teamtune {

/// Until one of these is called, nothing is kept.
void open_once_file();
void inherit_once_file(int descriptor);

/// Negative if there is none.
int once_file();

}  // namespace teamtune
