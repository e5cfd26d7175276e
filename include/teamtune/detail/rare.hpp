#pragma once

// Marks a function that runs about once for each kernel and size. With a standalone export each source file compiles
// such functions again, and optimising them would take longer than compiling its winners.
#ifdef __clang__
#define TEAMTUNE_RARE [[gnu::cold, gnu::noinline, clang::optnone]]
#else
#define TEAMTUNE_RARE [[gnu::cold, gnu::noinline, gnu::optimize("O0")]]
#endif
