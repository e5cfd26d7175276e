#pragma GCC system_header
#ifdef TEAMTUNE_LINKED
#include_next <teamtune/exchange_site.hpp>
#else
#error \
    "An exchange site checks its variant where it runs, which an export cannot. Link teamtune::apply, and use the table"
#endif
