#pragma once

namespace teamtune::tool {

/// A program may ask whether its MPI has a function, or whether it has an MPI at all, by a weak reference or with
/// dlsym. This makes it get the answer that it would get without our wrappers. It does so for the libraries loaded so
/// far.
void hide_absent_functions();

}  // namespace teamtune::tool
