{ global: PyInit_*; local: *; };
