#include <teamtune/main.hpp>

int main(int argc, char** argv) { return teamtune::run(argc, argv); }
