/* A portable library only registers itself, and binds to no other C++ library. */
{ local: *; };
