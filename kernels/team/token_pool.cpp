#include "team/token_pool.hpp"

namespace teamtune::kernels {

void token_pool(TeamProblem& problem) { tune_token_pool<Kokkos::Experimental::UniqueToken<ExecutionSpace>>(problem); }

TEAMTUNE_WORKLOAD(token_pool)
    .describe("Monte Carlo with random-number streams from a UniqueToken pool")
    .choices("holder", {"thread", "team"})
    .shapes({{{"holder", "thread"}, {"tasks", on_gpu ? 1 << 21 : 1 << 15}, {"draws", 64}},
             {{"holder", "team"}, {"tasks", on_gpu ? 1 << 15 : 1 << 9}, {"draws", 4096}}})
    .quick({{{"holder", "thread"}, {"tasks", 1 << 13}, {"draws", 64}},
            {{"holder", "team"}, {"tasks", 1 << 9}, {"draws", 1024}}})
    .derive([](Settings& problem) { require_int_sizes(problem, {"tasks", "draws"}); })
    .tokens();

}  // namespace teamtune::kernels
