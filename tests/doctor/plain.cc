// With no framework: a library that fails on loading, as its flags decide.

#include <cstdlib>

int LeftOutOfTheBuild();

#ifdef CRASH
static const int initialised = (std::abort(), 0);
#else
static const int initialised = LeftOutOfTheBuild();
#endif
