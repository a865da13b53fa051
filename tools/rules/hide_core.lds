/* Several libraries in one process each hold a copy of the core. None may bind
   to another's, so no name that involves the namespace tfal is exported. */
{ local: *4tfal*; };
